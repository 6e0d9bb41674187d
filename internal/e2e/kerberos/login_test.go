//go:build services

package kerberos

import (
	"io"
	"os"
	"strings"
	"testing"
	"time"

	"mrx/internal/testkit/mrxtest"
)

// briefLife is how long the tickets of the principal "brief" last.
const briefLife = 3 * time.Second

func TestKerberosLogsInEachWay(t *testing.T) {
	c := secured(t, "privacy")
	root, text := c.openDirectory(), c.lines(1000)
	both := c.dir + "/both.keytab"
	const versionSize = 2
	mrxtest.WriteFile(t, both, []byte(mrxtest.ReadFile(t, keytabOf("staff"))+mrxtest.ReadFile(t, keytabOf("alice"))[versionSize:]))
	for name, as := range map[string]credential{
		"cache":    c.kinit("alice") + " HADOOP_USER_NAME=hadoop",
		"keytab":   keytab("alice"),
		"realm":    keytab("staff"),
		"selected": credential("KRB5KEYTAB=" + both + " KRB5PRINCIPAL=alice"),
	} {
		c.succeed(as, "sort in -o "+root+"/"+name)
		mrxtest.SameText(t, name, c.succeed(as, "sort "+root+"/"+name).Stdout, text)
	}
	mrxtest.SameText(t, "owners", c.HDFS("-stat", "%n %u", root+"/*"), "cache alice\nkeytab alice\nrealm bob\nselected alice\n")
	c.fail(keytab("alice"), "sort in -o hdfs:///forbidden", "permission denied for alice@MRX.TEST")
}

func TestKerberosFailuresAreNamed(t *testing.T) {
	c := secured(t, "privacy")
	expiring, began := c.kinit("brief"), time.Now()
	const job = "sort hdfs:///any"
	c.fail("", job, "there is no ticket in "+c.dir+"/no-ticket", "run kinit")
	c.fail("", job+" --engine hadoop", "there is no ticket", "run kinit")
	c.fail("KRB5CCNAME=KEYRING:persistent:1000", job, "of the kind KEYRING", "export KRB5CCNAME=FILE:")
	c.fail("KRB5CCNAME=KCM:", job, "of the kind KCM", "export KRB5CCNAME=FILE:")
	c.fail(keytab("alice")+" KRB5PRINCIPAL=carol", job, "has keys only for alice@MRX.TEST")

	mrxtest.WriteFile(t, c.dir+"/old.keytab", []byte(strings.ReplaceAll(mrxtest.ReadFile(t, keytabOf("brief")), "brief", "alice")))
	c.fail("KRB5_CLIENT_KTNAME=old.keytab", job, "alice@MRX.TEST cannot log in with the keytab", "PREAUTH_FAILED")

	mrxtest.WriteFile(t, c.dir+"/krb5.conf", []byte("[libdefaults]\ndns_lookup_kdc = false\n"))
	c.fail(keytab("alice")+" KRB5_CONFIG=krb5.conf", job, "no KDC answers for MRX.TEST")

	mrxtest.WriteFile(t, c.dir+"/plain/core-site.xml", []byte("<configuration/>"))
	c.fail(keytab("alice")+" HADOOP_CONF_DIR=plain", "sort hdfs://"+os.Getenv("MRX_NAMENODE")+"/any", "the NameNode asks for Kerberos", "HADOOP_CONF_DIR")
	c.fail(keytab("alice")+c.configured("dfs.namenode.kerberos.principal.pattern", "nn/*"), job, "calls itself hadoop/localhost@MRX.TEST")

	time.Sleep(time.Until(began.Add(briefLife + time.Second)))
	c.fail(expiring, job, "the Kerberos ticket of brief@MRX.TEST expired at", "run kinit")
}

func TestKerberosJobOutlivesItsTicket(t *testing.T) {
	c := secured(t, "privacy")
	root := c.openDirectory()
	// outlive runs a job that has to log in again when its first ticket has expired.
	outlive := func(as credential, name string, meanwhile func()) (string, error) {
		r, stderr := newRelay(t), new(strings.Builder)
		command := c.command(as, "run --format text --map 'line()' -o "+r.to(root)+"/"+name)
		command.Stderr = stderr
		stdin, err := command.StdinPipe()
		mrxtest.Must(t, err)
		mrxtest.Must(t, command.Start())
		_, err = io.WriteString(stdin, strings.Repeat("line\n", 1<<18))
		mrxtest.Must(t, err)
		for deadline := time.Now().Add(time.Minute); !r.saw("hrpc") && time.Now().Before(deadline); {
			time.Sleep(10 * time.Millisecond)
		}
		time.Sleep(briefLife + time.Second)
		meanwhile()
		r.cut()
		mrxtest.Must(t, stdin.Close())
		err = command.Wait()
		return stderr.String(), err
	}
	if said, err := outlive(keytab("brief"), "keytab", func() {}); err != nil {
		t.Errorf("with a keytab: %v: %s", err, said)
	}
	if said, err := outlive(c.kinit("brief"), "stale", func() {}); err == nil || !strings.Contains(said, "expired at") {
		t.Errorf("with a stale cache: %v: %s", err, said)
	}
	mrxtest.SameText(t, "lines", c.succeed(keytab("alice"), "run --format text --reduce count "+root).Stdout, "262144\n")
}

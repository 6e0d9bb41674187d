//go:build services

package kerberos

import (
	"os"
	"path"
	"strings"
	"testing"

	"mrx/internal/testkit/mrxtest"
	"mrx/internal/testkit/servertest"
)

func TestKerberosWithErasureCoding(t *testing.T) {
	c := secured(t, "privacy")
	cold, text := c.NewColdDirectory(), c.lines(3<<20)
	c.succeed(superuser(), "sort in -o "+cold+"/out")
	mrxtest.SameText(t, "Hadoop's reading", c.HDFS("-cat", cold+"/out"), text)
	mrxtest.SameText(t, "result", c.succeed(keytab("alice"), "sort "+cold).Stdout, text)

	bare := c.copyConfiguration()
	mrxtest.Must(t, os.Remove(bare+"/ssl-client.xml"))
	distrusting := keytab("alice") + credential(" HADOOP_CONF_DIR="+bare)
	c.fail(distrusting, "sort "+cold, "erasure-coded", "ssl-client.xml or SSL_CERT_FILE")
	c.succeed(distrusting+credential(" SSL_CERT_FILE="+os.Getenv("MRX_KEYTABS")+"/web.pem"), "run --reduce count --format text "+cold)
	c.fail(keytab("alice")+c.configured("dfs.http.policy", "HTTP_ONLY"), "sort "+cold, "has no HTTPS")
	c.expectTokensCancelled()
}

// newZone makes an encryption zone that anyone may write in, as far as its key allows.
func (c *cluster) newZone(key string) string {
	url := c.openDirectory()
	if !strings.Contains(c.Run("hadoop", "key", "list"), "\n"+key+"\n") {
		c.Run("hadoop", "key", "create", key, "-size", "256")
	}
	c.Run("hdfs", "crypto", "-createZone", "-keyName", key, "-path", "/"+path.Base(url))
	return url
}

func TestKerberosWithEncryptionZones(t *testing.T) {
	c := secured(t, "privacy")
	// Only alice may use this key. The file has two blocks.
	zone, text, alice := c.newZone("private"), c.lines(4<<20+100_000), c.kinit("alice")
	c.succeed(alice, "sort in -o "+zone+"/ours")
	raw := "hdfs:///.reserved/raw/" + path.Base(zone) + "/ours"
	both := c.hdfsAs(alice, "-cat", zone+"/ours", raw)
	if len(both) != 2*len(text) || both[:len(text)] != text || strings.Contains(both[len(text):], "nobody") {
		t.Error("Hadoop reads other bytes, or the stored ones are not encrypted")
	}
	c.hdfsAs(alice, "-put", c.dir+"/in", zone+"/theirs")
	mrxtest.SameText(t, "result", c.succeed(alice, "sort --split-size 999999 "+zone+"/theirs").Stdout, text)

	c.fail(alice, "sort "+raw, "ciphertext")
	c.fail(keytab("staff"), "sort "+zone+"/ours", "encryption zone", "DECRYPT_EEK")
	c.fail(keytab("staff"), "sort in -o "+zone+"/refused", "encryption zone", "DECRYPT_EEK")
	c.HDFS("-rm", "-r", "-skipTrash", zone+"/*")
	c.fail(alice, "sort in --parts 2 -o "+zone, "name a new one inside it")

	c.MakeCold(zone)
	text = c.lines(1<<20 + 100_000)
	c.hdfsAs(alice, "-put", c.dir+"/in", zone+"/cold")
	mrxtest.SameText(t, "result", c.succeed(alice, "sort --split-size 599999 "+zone+"/cold").Stdout, text)
	c.fail(alice, "sort in -o "+zone+"/refused", "both erasure-coded and encrypted")
}

// This comes last, since each level restarts the cluster.
func TestKerberosProtectsTheWire(t *testing.T) {
	for _, level := range []string{"privacy", "encrypted", "integrity", "authentication"} {
		t.Run(level, func(t *testing.T) {
			c := secured(t, level)
			root, text, r := c.NewDirectory(servertest.HDFS), c.lines(5<<20), newRelay(t)
			c.succeed(superuser(), "sort in -o "+r.to(root)+"/by-ticket")
			if hidden := level == "privacy" || level == "encrypted"; r.saw("by-ticket") == hidden {
				t.Errorf("that the file's name is hidden should be %t", hidden)
			}
			c.Run("hdfs", "fetchdt", c.dir+"/token")
			token := credential("HADOOP_TOKEN_FILE_LOCATION=token")
			c.succeed(token, "sort "+root+"/by-ticket -o "+root+"/by-token")
			mrxtest.SameText(t, "Hadoop's reading", c.HDFS("-cat", root+"/by-token"), text)

			if level == "privacy" {
				// The listing is longer than the 64 KiB that SASL takes for a message by default.
				c.succeed(superuser(), "sort in --parts 1 -o "+root+"/few")
				c.HDFS(append([]string{"-mkdir"}, strings.Fields(mrxtest.Numbered(root+"/few/"+strings.Repeat("long", 60)+"#", " ", 300))...)...)
				for _, as := range []credential{superuser(), token} {
					mrxtest.SameText(t, "result", c.succeed(as, "sort "+root+"/few").Stdout, text)
				}
			}
			if level == "authentication" {
				c.fail(superuser()+c.configured("hadoop.rpc.protection", "privacy"), "sort "+root, "asks for privacy, which the NameNode does not offer")
				c.fail(superuser()+c.configured("dfs.data.transfer.protection", "privacy"), "sort in -o "+root+"/refused", "data protection")
				c.Run("hdfs", "fetchdt", "--cancel", c.dir+"/token")
				c.fail(token, "sort "+root, "refuses the delegation token")
				c.Stop(servertest.HDFS)
			}
		})
	}
}

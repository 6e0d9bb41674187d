package hadoop

import (
	"strings"

	"mrx/internal/storage/kerberos"
	"mrx/internal/storage/remote"
)

// On a cluster with Kerberos, Hadoop's command logs in as mrx has, and gets the job's
// delegation tokens. YARN hands those to the tasks, renews them, and cancels them at the end.

// loginEnvironment points Hadoop's command, which runs in another directory, at the user's keytab or ticket cache.
func loginEnvironment() []string {
	if remote.SecuredClusters() == nil {
		return nil
	}
	user, err := kerberos.Find()
	switch {
	case err != nil:
		return nil // mrx came in with a token, or the command will say what is wrong
	case user.Keytab != "":
		return []string{"KRB5_CLIENT_KTNAME=" + user.Keytab, "KRB5KEYTAB=" + user.Keytab, "KRB5PRINCIPAL=" + user.Principal}
	}
	return []string{"KRB5CCNAME=FILE:" + user.Cache}
}

// tokenProperties ask for a token from each cluster with input. Hadoop sees only the manifest, and would not know of them.
func (e *Engine) tokenProperties() []Property {
	const servers = "mapreduce.job.hdfs-servers"
	urls := remote.SecuredClusters()
	if urls == nil {
		return nil
	}
	if listed := e.property(servers); listed != "" {
		urls = append(urls, listed)
	}
	return []Property{{servers, strings.Join(urls, ",")}}
}

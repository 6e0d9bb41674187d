package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/colinmarc/hdfs/v2"
	"golang.org/x/sync/semaphore"

	"mrx/internal/storage/kerberos"
	"mrx/internal/storage/sasl"
)

// Secured reports whether the cluster asks for Kerberos.
func (h Hadoop) Secured() bool {
	return strings.EqualFold(h.Conf["hadoop.security.authentication"], "kerberos")
}

// weakest returns the least protection that a setting allows.
func (h Hadoop) weakest(setting string) (sasl.Level, error) {
	level, err := sasl.Weakest(cmp.Or(h.Conf[setting], sasl.Authentication.String()))
	if err != nil {
		return 0, fmt.Errorf("%s: %w", setting, err)
	}
	return level, nil
}

// login is how this process proves to a secured cluster whom it acts for.
type login struct {
	mechanism sasl.Mechanism
	least     sasl.Level
	// One of user and token is set.
	user  *kerberos.User
	token *hdfs.Token
	// held has the tokens of HADOOP_TOKEN_FILE_LOCATION.
	held map[string]*hdfs.Token
}

// logIn prefers a token: the one given, or else one that YARN has left for its container.
func (c *cluster) logIn(token *hdfs.Token) (err error) {
	l := &login{token: token}
	if l.least, err = c.site.weakest("hadoop.rpc.protection"); err != nil {
		return err
	}
	c.login, c.delegation.turn = l, semaphore.NewWeighted(1)
	if file := os.Getenv("HADOOP_TOKEN_FILE_LOCATION"); token == nil && file != "" {
		credentials, err := hdfs.LoadCredentialsFile(file)
		if err != nil {
			return fmt.Errorf("HADOOP_TOKEN_FILE_LOCATION: %w", err)
		}
		l.held = credentials.Tokens
		l.token = findToken(l.held, hdfs.HDFSDelegationTokenKind, "ha-hdfs:"+c.host, c.options.Addresses)
	}
	if l.token != nil {
		l.mechanism = sasl.Token{Identifier: l.token.Identifier, Password: l.token.Password}
		c.options.User, _, err = namesIn(l.token)
		return err
	}
	if l.user, err = kerberos.Find(); err != nil && l.held != nil {
		return fmt.Errorf("HADOOP_TOKEN_FILE_LOCATION has no token for %s, and %w", c.host, err)
	} else if err != nil {
		return err
	}
	c.options.User = l.user.Principal
	l.mechanism = sasl.Kerberos{User: l.user, Principal: func(service, host string) (string, error) {
		principal := service + "/" + host + "@" + c.site.serverRealm(l.user, host)
		return principal, c.site.checkNameNode(principal)
	}}
	return nil
}

// findToken returns nil if there is none. Hadoop files a token under the name
// of a whole service, or under the name or IP address of one of its servers.
func findToken(held map[string]*hdfs.Token, kind, service string, servers []string) *hdfs.Token {
	names := append([]string{service}, servers...)
	for _, server := range servers {
		host, port, _ := net.SplitHostPort(server)
		numbers, _ := net.LookupHost(host) // a connection will report the failure
		for _, number := range numbers {
			names = append(names, net.JoinHostPort(number, port))
		}
	}
	for _, token := range held {
		if token.Kind == kind && slices.Contains(names, token.Service) {
			return token
		}
	}
	return nil
}

const nameNodePrincipal = "dfs.namenode.kerberos.principal"

// serverRealm is that of the cluster's servers, which may not be the user's.
func (h Hadoop) serverRealm(user *kerberos.User, host string) string {
	_, realm, _ := strings.Cut(h.Conf[nameNodePrincipal], "@")
	return cmp.Or(realm, user.RealmOf(host))
}

// checkNameNode takes the name that a NameNode gives itself. As in Hadoop, any
// will do unless the configuration has a pattern for it.
func (h Hadoop) checkNameNode(principal string) error {
	pattern := cmp.Or(h.Conf[nameNodePrincipal+".pattern"], "*")
	// In Hadoop's patterns a star matches a slash too.
	flat := strings.NewReplacer("/", "\x00").Replace
	if matches, _ := doublestar.Match(flat(pattern), flat(principal)); !matches {
		return fmt.Errorf("the NameNode calls itself %s, and the configuration allows only %s", principal, pattern)
	}
	return nil
}

// secure logs in on a new connection to a NameNode, which it closes if that fails.
func (l *login) secure(conn net.Conn) (net.Conn, error) {
	secured, err := sasl.Connect(conn, l.mechanism, l.least)
	if err == nil {
		return secured, nil
	}
	_ = conn.Close() // nothing of value was sent
	if refusal, ok := errors.AsType[sasl.Refusal](err); ok {
		return nil, permanentError{errors.New(printable(refusal.Error()))}
	}
	thrown, ok := errors.AsType[sasl.Exception](err)
	if !ok {
		return nil, err
	}
	err = explainHDFS(exception{thrown.Class, thrown.Text})
	switch {
	case isTransient(err):
		return nil, err
	case l.token != nil:
		return nil, permanentError{fmt.Errorf("the NameNode refuses the delegation token, which may have expired or been cancelled: %w", err)}
	}
	return nil, permanentError{fmt.Errorf("the NameNode refuses the Kerberos ticket; check this machine's clock: %w", err)}
}

// probeLimit bounds a question that is asked only to explain a failure.
const probeLimit = 2 * time.Second

var errUnexpectedKerberos = errors.New("the NameNode asks for Kerberos, and the configuration does not; point HADOOP_CONF_DIR at that cluster's own")

// asksForKerberos is for a NameNode that has hung up on a client without it.
func (c *cluster) asksForKerberos(ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(ctx, probeLimit)
	defer cancel()
	conn, err := dial(ctx, "tcp", c.options.Addresses[0])
	if err != nil {
		return false
	}
	context.AfterFunc(ctx, func() { _ = conn.Close() })
	return sasl.AsksForKerberos(conn)
}

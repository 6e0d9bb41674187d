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
	// token is nil if the mechanism is Kerberos.
	token *hdfs.Token
}

// logIn prefers a token: the one given, or else one that YARN has left for its container.
func (c *cluster) logIn(token *hdfs.Token) (err error) {
	c.login = &login{token: token}
	if c.login.least, err = c.site.weakest("hadoop.rpc.protection"); err != nil {
		return err
	}
	tokenFile := os.Getenv("HADOOP_TOKEN_FILE_LOCATION")
	if token == nil && tokenFile != "" {
		if c.login.token, err = c.tokenIn(tokenFile); err != nil {
			return err
		}
	}
	if token = c.login.token; token != nil {
		c.login.mechanism = sasl.Token{Identifier: token.Identifier, Password: token.Password}
		c.options.User, _, err = namesIn(token)
		return err
	}
	user, err := kerberos.Find()
	if err != nil && tokenFile != "" {
		return fmt.Errorf("HADOOP_TOKEN_FILE_LOCATION has no token for %s, and %w", c.host, err)
	} else if err != nil {
		return err
	}
	c.options.User = user.Principal
	c.login.mechanism = sasl.Kerberos{User: user, Principal: func(service, host string) (string, error) {
		return c.site.nameNodePrincipal(service, host, user.RealmOf(host))
	}}
	return nil
}

// tokenIn returns the file's token for this cluster, or nil.
func (c *cluster) tokenIn(file string) (*hdfs.Token, error) {
	held, err := hdfs.LoadCredentialsFile(file)
	if err != nil {
		return nil, fmt.Errorf("HADOOP_TOKEN_FILE_LOCATION: %w", err)
	}
	// Hadoop files a token under the name service, or under a NameNode's name or IP address.
	services := append([]string{"ha-hdfs:" + c.host}, c.options.Addresses...)
	for _, address := range c.options.Addresses {
		host, port, _ := net.SplitHostPort(address)
		numbers, _ := net.LookupHost(host) // a connection will report the failure
		for _, number := range numbers {
			services = append(services, net.JoinHostPort(number, port))
		}
	}
	for _, token := range held.Tokens {
		if token.Kind == hdfs.HDFSDelegationTokenKind && slices.Contains(services, token.Service) {
			return token, nil
		}
	}
	return nil, nil
}

// nameNodePrincipal completes the name that a NameNode gives itself. As in
// Hadoop, any name is accepted unless the configuration has a pattern for it.
func (h Hadoop) nameNodePrincipal(service, host, realm string) (string, error) {
	const setting = "dfs.namenode.kerberos.principal"
	if _, configured, found := strings.Cut(h.Conf[setting], "@"); found {
		realm = configured
	}
	principal := service + "/" + host + "@" + realm
	pattern, set := h.Conf[setting+".pattern"]
	if !set {
		return principal, nil
	}
	pattern = cmp.Or(pattern, strings.Replace(h.Conf[setting], "_HOST", "*", 1))
	// In Hadoop's patterns a star matches a slash too.
	flat := strings.NewReplacer("/", "\x00").Replace
	if matches, _ := doublestar.Match(flat(pattern), flat(principal)); !matches {
		return "", fmt.Errorf("the NameNode calls itself %s, and the configuration allows only %s", printable(principal), pattern)
	}
	return principal, nil
}

// secure logs in on a new connection to a NameNode, which it closes if that fails.
func (l *login) secure(conn net.Conn) (net.Conn, error) {
	secured, err := sasl.Connect(conn, l.mechanism, l.least)
	if err == nil {
		return secured, nil
	}
	_ = conn.Close() // nothing of value was sent
	if refusal, ok := errors.AsType[sasl.Refusal](err); ok {
		return nil, lastingError{errors.New(printable(refusal.Error()))}
	}
	thrown, ok := errors.AsType[sasl.Exception](err)
	if !ok {
		return nil, err
	}
	err = explainHDFS(exception{thrown.Class, thrown.Text})
	switch {
	case isPassing(err):
		return nil, err
	case l.token != nil:
		return nil, lastingError{fmt.Errorf("the NameNode refuses the delegation token, which may have expired or been cancelled: %w", err)}
	}
	return nil, lastingError{fmt.Errorf("the NameNode refuses the Kerberos ticket; check this machine's clock: %w", err)}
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

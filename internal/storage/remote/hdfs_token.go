package remote

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/colinmarc/hdfs/v2"
	"golang.org/x/sync/semaphore"
)

// A delegation token stands for the user at one cluster until it is cancelled. It is
// what ssh peers and WebHDFS get in place of a ticket, and it is kept in memory only.

// delegation is the token that this process has asked a cluster for.
type delegation struct {
	turn         *semaphore.Weighted // a lock that Ctrl-C need not wait for
	token        *hdfs.Token
	stopRenewing context.CancelFunc
}

// token returns the one with which this process logs in, or else one of its own.
func (c *cluster) token(ctx context.Context) (*hdfs.Token, error) {
	if c.login.token != nil {
		return c.login.token, nil
	}
	d := &c.delegation
	if d.turn.Acquire(ctx, 1) != nil {
		return nil, context.Cause(ctx)
	}
	defer d.turn.Release(1)
	if d.token != nil {
		return d.token, nil
	}
	// An answer that Ctrl-C cut off would leave a token that nobody can cancel.
	asking, stop := context.WithCancel(context.WithoutCancel(ctx))
	defer stop()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(time.Second, stop) })()
	err := c.do(asking, func(client *hdfs.Client) (err error) {
		d.token, err = client.GetDelegationToken(c.options.User)
		return err
	})
	if err != nil {
		return nil, err
	}
	var life context.Context
	life, d.stopRenewing = context.WithCancel(context.Background())
	go c.keepRenewed(life, d.token)
	return d.token, nil
}

// keepRenewed renews a token halfway to each expiry, which only a renewal tells.
func (c *cluster) keepRenewed(ctx context.Context, token *hdfs.Token) {
	const shortestPause, afterFailure = time.Second, time.Minute
	for pause := shortestPause; ; {
		select {
		case <-ctx.Done():
			return
		case <-time.After(pause):
		}
		pause = afterFailure
		// If this keeps failing, whoever uses the token will say that it has expired.
		_ = c.do(ctx, func(client *hdfs.Client) error {
			expiry, err := client.RenewDelegationToken(token)
			if err == nil {
				pause = max(time.Until(expiry)/2, shortestPause)
			}
			return err
		})
	}
}

// CancelTokens ends the tokens that this process has asked for. It is for the process's end.
func CancelTokens() error {
	var failures []error
	for _, c := range securedClusters() {
		if err := c.cancelToken(); err != nil {
			failures = append(failures, fmt.Errorf("a delegation token for %s stays valid until it expires: %w", c.host, err))
		}
	}
	return errors.Join(failures...)
}

func (c *cluster) cancelToken() error {
	ctx, cancel := context.WithTimeoutCause(context.Background(), cleanupLimit, errors.New("the NameNode does not answer"))
	defer cancel()
	d := &c.delegation
	if d.turn.Acquire(ctx, 1) != nil {
		return nil //nolint:nilerr // the NameNode has still not given one
	}
	defer d.turn.Release(1)
	token := d.token
	if token == nil {
		return nil
	}
	d.token = nil
	d.stopRenewing()
	// A token may cancel itself, which works even if the user's ticket has run out.
	bearer, err := configureCluster(c.host, c.site, token)
	if err != nil {
		return err
	}
	defer bearer.dropIdle()
	return bearer.do(ctx, func(client *hdfs.Client) error { return client.CancelDelegationToken(token) })
}

// securedClusters returns those that this process has used, by the host in their URLs.
func securedClusters() map[string]*cluster {
	stores.Lock()
	defer stores.Unlock()
	found := map[string]*cluster{}
	for at, s := range stores.known {
		if c, isHDFS := s.(*cluster); isHDFS && c.login != nil {
			found[at.host] = c
		}
	}
	return found
}

// SecuredClusters returns hdfs://HOST for each cluster with Kerberos that this process has used.
func SecuredClusters() (urls []string) {
	for _, c := range securedClusters() {
		urls = append(urls, "hdfs://"+c.host)
	}
	slices.Sort(urls)
	return slices.Compact(urls)
}

// Grants let another process act as the user at secured clusters, until CancelTokens.
// They are secret. The key is the host in a cluster's URLs.
type Grants map[string]grant

type grant struct {
	Site  Hadoop
	Token *hdfs.Token
}

// Delegate returns Grants for the secured clusters that this process has used.
func Delegate(ctx context.Context) (Grants, error) {
	grants := Grants{}
	for host, c := range securedClusters() {
		token, err := c.token(ctx)
		if err != nil {
			return nil, fmt.Errorf("cannot get a delegation token from %s: %w", c.host, err)
		}
		grants[host] = grant{c.site.ForClients(), token}
	}
	return grants, nil
}

// Use makes this process reach those clusters as granted. It must come before any use of them.
func (g Grants) Use() {
	stores.Lock()
	defer stores.Unlock()
	stores.granted = g
}

// userName is what a secured cluster calls the user. Only the NameNode's rules can make that
// of a principal, and it applies them to a token's renewer, which here is the user.
func (c *cluster) userName(ctx context.Context) (string, error) {
	if c.login.token != nil {
		return firstComponent(c.options.User), nil
	}
	token, err := c.token(ctx)
	if err != nil {
		return "", err
	}
	_, renewer, err := namesIn(token)
	return renewer, err
}

func firstComponent(principal string) string {
	return principal[:strings.IndexAny(principal+"@", "/@")]
}

// Hadoop writes a string after its size. A size over 127 takes a byte that
// counts down from -112 how many bytes follow, and then those.
const sizeMark = 0x90

// namesIn reads the start of a token's identifier.
func namesIn(token *hdfs.Token) (owner, renewer string, _ error) {
	rest := token.Identifier[min(1, len(token.Identifier)):] // after its version
	next := func() (string, bool) {
		if len(rest) == 0 {
			return "", false
		}
		size, start := int(rest[0]), 1
		if size == sizeMark-1 && len(rest) > 1 {
			size, start = int(rest[1]), 2
		}
		if start+size > len(rest) {
			return "", false
		}
		name := string(rest[start : start+size])
		rest = rest[start+size:]
		return name, true
	}
	owner, hasOwner := next()
	renewer, hasRenewer := next()
	if !hasOwner || !hasRenewer {
		return "", "", errors.New("the delegation token is damaged")
	}
	return owner, renewer, nil
}

// spell returns a token as WebHDFS takes it.
func spell(token *hdfs.Token) string {
	var b []byte
	for _, field := range [][]byte{token.Identifier, token.Password, []byte(token.Kind), []byte(token.Service)} {
		if len(field) > 127 {
			b = append(b, sizeMark-2, byte(len(field)>>8))
		}
		b = append(append(b, byte(len(field))), field...)
	}
	return base64.RawURLEncoding.EncodeToString(b)
}

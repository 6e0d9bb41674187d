package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/colinmarc/hdfs/v2"
	"github.com/colinmarc/hdfs/v2/hadoopconf"
)

// cluster is a store in HDFS.
type cluster struct {
	retrier
	host    string // a NameNode or a name service
	site    Hadoop
	options hdfs.ClientOptions
	umask   fs.FileMode
	active  atomic.Pointer[string] // the address of the NameNode that was last found so

	login      *login // nil without Kerberos
	delegation delegation
	probed     atomic.Bool // for Kerberos that the configuration does not know of
	http       func() httpClient
	web        func() (*web, error)

	mu   sync.Mutex
	idle []*session
}

// newCluster reads the user's Hadoop configuration, unless the cluster is among those granted.
func newCluster(host string, granted Grants) (*cluster, error) {
	if g, found := granted[host]; found {
		return configureCluster(host, g.Site, g.Token)
	}
	h, err := LoadHadoop()
	if err != nil {
		return nil, err
	}
	return configureCluster(host, h, nil)
}

// configureCluster takes the token to log in with, if that is settled.
func configureCluster(host string, h Hadoop, token *hdfs.Token) (_ *cluster, err error) {
	c := &cluster{host: host, site: h, options: hdfs.ClientOptionsFromConf(hadoopconf.HadoopConf(h.Conf)), umask: 0o022}
	if c.options.Addresses, err = h.Conf.NameNodes(host); err != nil {
		return nil, err
	}
	if host == "" {
		_, c.host = h.Conf.DefaultFS()
	}
	c.failsOver = len(c.options.Addresses) > 1
	c.options.User, c.options.KerberosClient = h.User, nil
	c.http, c.web = sync.OnceValue(h.newHTTPClient), sync.OnceValues(c.newWeb)
	if umask, err := strconv.ParseUint(h.Conf["fs.permissions.umask-mode"], 8, 9); err == nil {
		c.umask = fs.FileMode(umask)
	}
	// The library would insist on the strongest in a list, and yet take the DataNode's first.
	if setting := "dfs.data.transfer.protection"; h.Conf[setting] != "" && !strings.EqualFold(h.Conf["dfs.encrypt.data.transfer"], "true") {
		least, err := h.weakest(setting)
		if err != nil {
			return nil, err
		}
		c.options.DataTransferProtection = least.String()
	}
	if h.Secured() {
		err = c.logIn(token)
	}
	return c, err
}

// session is a client lent to one user at a time. The library takes no
// contexts, so a call is cancelled by closing its session's connections.
type session struct {
	*hdfs.Client
	cluster    *cluster
	address    string    // of its one NameNode
	proved     time.Time // when that was last known to be active
	disconnect context.CancelFunc
	unbind     func() bool // from its user's context; false if that has ended
}

// borrow returns a session with the active NameNode, which is disconnected when ctx ends.
func (c *cluster) borrow(ctx context.Context) (*session, error) {
	if s := c.takeIdle(); s != nil {
		s.unbind = context.AfterFunc(ctx, s.disconnect)
		if s.proveActive() == nil {
			return s, nil
		}
		s.giveBack(false)
		c.dropIdle() // the others share its fate, and each could take long to show it
	}
	s, err := c.connect(ctx)
	if err != nil && c.login == nil && !c.probed.Load() {
		if c.asksForKerberos(ctx) {
			return nil, errUnexpectedKerberos
		}
		c.probed.Store(true)
	}
	return s, err
}

func (c *cluster) takeIdle() *session {
	c.mu.Lock()
	defer c.mu.Unlock()
	last := len(c.idle) - 1
	if last < 0 {
		return nil
	}
	s := c.idle[last]
	c.idle = c.idle[:last]
	return s
}

// dropIdle also forgets which NameNode was active.
func (c *cluster) dropIdle() {
	c.active.Store(nil)
	for s := c.takeIdle(); s != nil; s = c.takeIdle() {
		s.close()
	}
}

// open starts a session with one NameNode, in whatever state that is.
func (c *cluster) open(ctx context.Context, address string) (*session, error) {
	life, disconnect := context.WithCancel(context.Background())
	s := &session{cluster: c, address: address, disconnect: disconnect, unbind: context.AfterFunc(ctx, disconnect)}
	options := c.options
	options.Addresses = []string{address}
	options.DatanodeDialFunc = func(_ context.Context, network, address string) (net.Conn, error) {
		conn, err := dial(life, network, address)
		if err != nil {
			return nil, err
		}
		return boundConn{conn, context.AfterFunc(life, func() { _ = conn.Close() })}, nil
	}
	var dialErr error // of which the library keeps only the text
	options.NamenodeDialFunc = func(ctx context.Context, network, address string) (conn net.Conn, _ error) {
		if conn, dialErr = options.DatanodeDialFunc(ctx, network, address); dialErr == nil && c.login != nil {
			conn, dialErr = c.login.secure(conn)
		}
		return conn, dialErr
	}
	var err error
	if s.Client, err = hdfs.NewClient(options); err != nil {
		s.unbind()
		disconnect()
		return nil, explainHDFS(cmp.Or(c.explainDial(dialErr), err))
	}
	return s, nil
}

// giveBack ends a loan. A session that has seen trouble is not used again: it
// would avoid its NameNode for some seconds.
func (s *session) giveBack(healthy bool) {
	if !s.unbind() || !healthy {
		s.close()
		return
	}
	s.cluster.mu.Lock()
	defer s.cluster.mu.Unlock()
	s.cluster.idle = append(s.cluster.idle, s)
}

func (s *session) close() {
	s.disconnect()
	_ = s.Close() // already cut off
}

// boundConn is closed with its session, unless it was closed before.
type boundConn struct {
	net.Conn
	unbind func() bool
}

func (c boundConn) Close() error {
	c.unbind()
	return c.Conn.Close()
}

// do makes calls to the NameNode, again if need be.
func (c *cluster) do(ctx context.Context, calls func(*hdfs.Client) error) error {
	return c.retry(ctx, func() error {
		s, err := c.borrow(ctx)
		if err != nil {
			return err
		}
		err = explainHDFS(calls(s.Client))
		s.giveBack(!isTransient(err))
		return c.nameUser(err)
	})
}

// nameUser says who was refused. A keytab, a ticket or a token may make that someone unexpected.
func (c *cluster) nameUser(err error) error {
	if errors.Is(err, fs.ErrPermission) {
		return fmt.Errorf("%w for %s", err, printable(c.options.User))
	}
	return err
}

// explainDial points out a missing slash, which makes a host of a path's first directory.
func (c *cluster) explainDial(err error) error {
	lookup, ok := errors.AsType[*net.DNSError](err)
	_, usual := c.site.Conf.DefaultFS()
	if ok && lookup.IsNotFound && lookup.Name == c.host && c.host != usual {
		return fmt.Errorf("no host or configured name service is called %s; if that is a directory, write hdfs:///%[1]s", c.host)
	}
	return err
}

// permanentError is a failure of ours that explainHDFS must not take for a broken connection.
type permanentError struct{ error }

// explainHDFS puts the library's error in a line, and marks it if it is transient.
func explainHDFS(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	if own, ok := errors.AsType[permanentError](err); ok {
		return own.error
	}
	if thrown, ok := errors.AsType[hdfsException](err); ok {
		line, _, _ := strings.Cut(thrown.Message(), "\n") // a stack trace follows
		class := exceptionOf(err)
		err = errors.New(printable(line + " (" + class + ")"))
		if slices.Contains(transientExceptions, class) {
			return transientError{err}
		}
		return err
	}
	switch {
	case err == nil:
		return nil
	case errors.Is(err, fs.ErrNotExist):
		return errMissing
	case errors.Is(err, fs.ErrPermission), errors.Is(err, fs.ErrExist), errors.Is(err, fs.ErrInvalid), errors.Is(err, syscall.ENOTEMPTY):
		return err
	}
	// Not wrapped: a broken connection may be an io.EOF or an EPIPE, which mean other things to a caller.
	return transientError{errors.New(printable(err.Error()))}
}

var transientExceptions = []string{
	"RetriableException", "SafeModeException", "StandbyException", "ObserverRetryOnActiveException",
	"NotReplicatedYetException", "RecoveryInProgressException",
}

// exceptionOf returns the class, without its package, that the NameNode has thrown, or "".
func exceptionOf(err error) string {
	thrown, ok := errors.AsType[hdfsException](err)
	if !ok {
		return ""
	}
	return thrown.Exception()[strings.LastIndexByte(thrown.Exception(), '.')+1:]
}

type hdfsException interface {
	error
	Exception() string // its class
	Message() string
}

// exception is one that did not come through the library.
type exception struct{ class, text string }

func (e exception) Error() string     { return e.text }
func (e exception) Exception() string { return e.class }
func (e exception) Message() string   { return e.text }

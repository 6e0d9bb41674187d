package remote

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"net"
	"strconv"
	"strings"
	"sync"
	"syscall"

	"github.com/colinmarc/hdfs/v2"
	"github.com/colinmarc/hdfs/v2/hadoopconf"
)

// cluster is a store in HDFS.
type cluster struct {
	retrier
	options hdfs.ClientOptions
	umask   fs.FileMode

	mu   sync.Mutex
	idle []*session
}

// newCluster reads the user's Hadoop configuration.
func newCluster(host string) (store, error) {
	h, err := LoadHadoop()
	if err != nil {
		return nil, err
	}
	c := &cluster{options: hdfs.ClientOptionsFromConf(h.Conf), umask: 0o022}
	if c.options.KerberosClient != nil {
		return nil, errors.New("the cluster asks for Kerberos, which mrx does not speak; pipe the data through hdfs dfs")
	}
	if c.options.Addresses, err = nameNodes(h.Conf, host); err != nil {
		return nil, err
	}
	c.options.User = h.User
	if umask, err := strconv.ParseUint(h.Conf["fs.permissions.umask-mode"], 8, 9); err == nil {
		c.umask = fs.FileMode(umask)
	}
	return c, nil
}

func nameNodes(conf hadoopconf.HadoopConf, host string) ([]string, error) {
	if host = cmp.Or(host, Hadoop{Conf: conf}.DefaultHost()); host == "" {
		return nil, errors.New("no default HDFS is configured; set HADOOP_CONF_DIR, or write hdfs://HOST:PORT/PATH")
	}
	if service := conf.NamenodesForNameservice(host); len(service) > 0 {
		return service, nil
	}
	if _, _, err := net.SplitHostPort(host); err != nil {
		host += ":8020"
	}
	return []string{host}, nil
}

// session is a client lent to one user at a time. The library takes no
// contexts, so a call is cancelled by closing its session's connections.
type session struct {
	*hdfs.Client
	cluster *cluster
	sever   context.CancelFunc
	unbind  func() bool // from its user's context; false if that has ended
}

// borrow returns a session that is severed when ctx ends.
func (c *cluster) borrow(ctx context.Context) (*session, error) {
	c.mu.Lock()
	if last := len(c.idle) - 1; last >= 0 {
		defer c.mu.Unlock()
		s := c.idle[last]
		c.idle = c.idle[:last]
		s.unbind = context.AfterFunc(ctx, s.sever)
		return s, nil
	}
	c.mu.Unlock()

	life, sever := context.WithCancel(context.Background())
	s := &session{cluster: c, sever: sever, unbind: context.AfterFunc(ctx, sever)}
	options := c.options
	options.NamenodeDialFunc = func(_ context.Context, network, address string) (net.Conn, error) {
		conn, err := dial(life, network, address)
		if err != nil {
			return nil, err
		}
		return boundConn{conn, context.AfterFunc(life, func() { _ = conn.Close() })}, nil
	}
	options.DatanodeDialFunc = options.NamenodeDialFunc
	var err error
	if s.Client, err = hdfs.NewClient(options); err != nil {
		s.unbind()
		sever()
		return nil, explainHDFS(err)
	}
	return s, nil
}

// giveBack ends a loan. A session that has seen trouble is not used again: it
// would shun its NameNode for some seconds.
func (s *session) giveBack(healthy bool) {
	if !s.unbind() || !healthy {
		s.sever()
		_ = s.Close() // already cut off
		return
	}
	s.cluster.mu.Lock()
	defer s.cluster.mu.Unlock()
	s.cluster.idle = append(s.cluster.idle, s)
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
		s.giveBack(!isPassing(err))
		return err
	})
}

// lastingError is a failure of ours that explainHDFS must not take for a broken connection.
type lastingError struct{ error }

// explainHDFS puts the library's error in a line, and marks it if it may pass.
func explainHDFS(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	if own, ok := errors.AsType[lastingError](err); ok {
		return own.error
	}
	if thrown, ok := errors.AsType[hdfsException](err); ok {
		line, _, _ := strings.Cut(thrown.Message(), "\n") // a stack trace follows
		class := thrown.Exception()[strings.LastIndexByte(thrown.Exception(), '.')+1:]
		err = errors.New(printable(line + " (" + class + ")"))
		if class == "RetriableException" || class == "StandbyException" || class == "SafeModeException" {
			return passingError{err}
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
	return passingError{errors.New(printable(err.Error()))}
}

type hdfsException interface {
	error
	hdfs.Error
}

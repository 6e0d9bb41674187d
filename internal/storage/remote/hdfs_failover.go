package remote

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"time"

	"github.com/colinmarc/hdfs/v2"
)

// A session talks to one NameNode, which has proved that it is the active one.
// Left to itself, the library would settle on any that answers, and an observer
// answers with what was true a while ago.

const (
	// proofLife is how long a session is lent again without a new proof.
	proofLife = time.Second
	// headStart spares the other NameNodes a question for each session.
	headStart = 500 * time.Millisecond
	// failoverFactor multiplies the retryTimeout for a name service, whose standby
	// takes over only when the old NameNode has timed out and been fenced.
	failoverFactor = 6
)

// connect opens a session with the active NameNode. It asks them side by side, so that
// one that hangs costs no time, and gives a head start to the one that was active last.
func (c *cluster) connect(ctx context.Context) (*session, error) {
	addresses, last := c.options.Addresses, c.active.Load()
	type answer struct {
		*session
		err error
	}
	race, end := context.WithCancel(ctx)
	defer end()
	answers := make(chan answer)
	for _, address := range addresses {
		go func() {
			if last != nil && address != *last {
				select {
				case <-time.After(headStart):
				case <-race.Done():
					return
				}
			}
			s, err := c.openActive(race, address)
			select {
			case answers <- answer{s, err}:
			case <-race.Done():
				if err == nil {
					s.giveBack(false)
				}
			}
		}()
	}
	var failures []error
	for range addresses {
		select {
		case a := <-answers:
			if a.err == nil {
				c.active.Store(&a.address)
				a.unbind()
				a.unbind = context.AfterFunc(ctx, a.disconnect)
				return a.session, nil
			}
			failures = append(failures, a.err)
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
	return nil, c.explainNoActive(failures)
}

func (c *cluster) openActive(ctx context.Context, address string) (*session, error) {
	s, err := c.open(ctx, address)
	if err != nil {
		return nil, err
	}
	if c.failsOver {
		c.answered.Store(true) // a standby may be about to take over
	}
	if err := s.proveActive(); err != nil {
		s.giveBack(false)
		return nil, fmt.Errorf("%s: %w", address, err)
	}
	return s, nil
}

// explainNoActive puts first what no failover will cure.
func (c *cluster) explainNoActive(failures []error) error {
	var causes []string
	for _, err := range failures {
		if !isTransient(err) || !c.failsOver {
			return err
		}
		causes = append(causes, err.Error())
	}
	return transientError{errors.New("no NameNode is active: " + strings.Join(causes, "; "))}
}

// proveActive makes a request that changes nothing, but that only the active
// NameNode looks into: it finds that / is not a file.
func (s *session) proveActive() error {
	if time.Since(s.proved) < proofLife {
		return nil
	}
	asked := time.Now()
	_, answer := s.RecoverLease("/")
	switch err := explainHDFS(answer); {
	case err == nil, errors.Is(err, fs.ErrNotExist), exceptionOf(answer) == "SafeModeException":
	case isTransient(err):
		return err
	default:
		// A router has objections of its own. A NameNode that will not have this user hangs up.
		if _, next := s.Stat("/"); isTransient(explainHDFS(next)) {
			return err
		}
	}
	s.proved = asked
	return nil
}

// errLeaseHeld lasts until the DataNodes have confirmed the length of the last block.
var errLeaseHeld = transientError{errors.New("the NameNode has not recovered the file that was being written")}

// keepWriting runs step, which uses the current file, until no failure of a NameNode
// stops it. The library turns to the NameNode only between blocks, when the DataNodes
// have all that was written. So the active one is asked to close the file there, and
// step is then told to take it up again.
func (a *hdfsOutput) keepWriting(step func(closed bool) error) error {
	if a.failure != nil {
		return a.failure
	}
	interrupted := false
	a.failure = a.cluster.retry(a.ctx, func() error {
		if interrupted {
			if err := a.recoverLease(); err != nil {
				return err
			}
		}
		err := step(interrupted)
		if hdfs.IsErrWritePipelineFailed(err) {
			return errors.New(explainHDFS(err).Error()) // bytes are lost, so it will not pass
		}
		interrupted = true
		return explainHDFS(err)
	})
	return a.failure
}

// recoverLease moves to a new session, and has the current file closed with all that was written.
func (a *hdfsOutput) recoverLease() error {
	s, err := a.cluster.borrow(a.ctx)
	if err != nil {
		return err
	}
	a.dropSession()
	a.session = s
	closed, err := s.RecoverLease(a.name)
	if err != nil {
		return explainHDFS(err)
	}
	if !closed {
		return errLeaseHeld
	}
	info, err := s.Stat(a.name)
	if err != nil {
		return explainHDFS(err)
	}
	return a.checkSize(info)
}

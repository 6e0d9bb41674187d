package remote

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"sync/atomic"
	"time"
)

const (
	// stallLimit is how long a connection may make no progress.
	stallLimit = 30 * time.Second
	// cleanupLimit bounds the removal of unwanted output.
	cleanupLimit = 5 * time.Second
)

// retryTimeout is how long transient errors are retried. A store that has never
// answered gets a tenth of it, since its address is probably wrong.
var retryTimeout = 20 * time.Second

// transientError is a failure that may not happen again.
type transientError struct{ error }

func (e transientError) Unwrap() error { return e.error }

func isTransient(err error) bool {
	_, passing := errors.AsType[transientError](err)
	return passing
}

// retrier repeats the requests to one store.
type retrier struct {
	answered  atomic.Bool
	failsOver bool // the store is a name service with several NameNodes
}

func (r *retrier) retries() *retrier { return r }

// retry calls try until it succeeds, fails for good, or its time runs out.
func (r *retrier) retry(ctx context.Context, try func() error) error {
	limit := retryTimeout
	if r.failsOver {
		limit *= failoverFactor
	}
	var firstFailure time.Time
	for pause := retryTimeout / 400; ; pause = min(2*pause, retryTimeout/10) {
		err := try()
		switch {
		case err != nil && ctx.Err() != nil:
			return context.Cause(ctx)
		case !isTransient(err):
			r.answered.Store(true)
			return err
		case firstFailure.IsZero():
			firstFailure = time.Now()
		}
		waited := time.Since(firstFailure)
		if waited > limit || waited > retryTimeout/10 && !r.answered.Load() {
			return fmt.Errorf("%w (tried for %s)", err, waited.Round(time.Second))
		}
		select {
		case <-time.After(pause/2 + rand.N(pause/2)):
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

func dial(ctx context.Context, network, address string) (net.Conn, error) {
	conn, err := (&net.Dialer{Timeout: stallLimit}).DialContext(ctx, network, address)
	if err != nil {
		return nil, err
	}
	return watchedConn{conn}, nil
}

// watchedConn fails when it stalls. Progress in either direction counts, since
// an answer is waited for while a long request is still being sent.
type watchedConn struct{ net.Conn }

func (c watchedConn) Read(p []byte) (int, error) {
	_ = c.SetDeadline(time.Now().Add(stallLimit)) // fails only when Read will
	return c.Conn.Read(p)
}

func (c watchedConn) Write(p []byte) (int, error) {
	_ = c.SetDeadline(time.Now().Add(stallLimit)) // fails only when Write will
	return c.Conn.Write(p)
}

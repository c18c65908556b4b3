package remote

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/refinedweb-go/refinedweb/internal/notice"
)

// A passing is a failure that another try may not meet.
type passing struct {
	error
	// doubtful marks one that more likely comes from a wrong URL. Unless the
	// object has been reached before, it gets only doubtfulRetries.
	doubtful bool
	// wait is what the server asked for.
	wait time.Duration
}

const (
	doubtfulRetries = 2
	quietRetries    = 2 // a busy server makes so many routine
	maxRetryAfter   = 10 * time.Minute
)

func (p *passing) Unwrap() error { return p.error }

// networkError classifies a failure to get any answer.
func networkError(err error) error {
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok || errors.Is(err, http.ErrSchemeMismatch) {
		return redacted{err}
	}
	op, ok := errors.AsType[*net.OpError](err)
	return &passing{error: redacted{err}, doubtful: ok && op.Op == "dial" && !op.Timeout()}
}

// isBusy reports whether an HTTP status says to come back later.
func isBusy(status int) bool {
	return status == http.StatusTooManyRequests || status == http.StatusRequestTimeout ||
		status >= 500 && status != http.StatusNotImplemented
}

func seconds(s float64) time.Duration { return time.Duration(s * float64(time.Second)) }

// A retrier spaces out the tries of one operation.
type retrier struct {
	limit, failures int
	proven          bool // the object has been reached before
	waits           backoff.ExponentialBackOff
}

func (c Config) retrier() retrier {
	return retrier{limit: c.Retries, waits: backoff.ExponentialBackOff{
		InitialInterval:     seconds(min(c.FirstWaitSeconds, c.MaxWaitSeconds)),
		MaxInterval:         seconds(c.MaxWaitSeconds),
		Multiplier:          2,
		RandomizationFactor: 0.5, // so that a cluster's tasks do not return together
	}}
}

func (r *retrier) progress() {
	r.failures, r.proven = 0, true
	r.waits.Reset()
}

// wait returns nil when it is time to try again after err.
func (r *retrier) wait(ctx context.Context, err error) error {
	p, ok := errors.AsType[*passing](err)
	switch r.failures++; {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case !ok:
		return err
	case r.failures > r.limit || p.doubtful && !r.proven && r.failures > doubtfulRetries:
		return fmt.Errorf("gave up after %d tries: %w", r.failures, p.error)
	}
	pause := max(r.waits.NextBackOff(), min(p.wait, maxRetryAfter))
	if r.failures > quietRetries {
		notice.Post(ctx, fmt.Sprintf("%v; retry %d of %d in %v", p.error, r.failures, r.limit, pause.Round(time.Second)))
	}
	select {
	case <-time.After(pause):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// A watchdog ends a request whose server falls silent. It runs only while we
// wait for the server, since a pipeline may leave a stream unread for long.
type watchdog struct {
	ctx     context.Context
	cancel  context.CancelCauseFunc
	timer   *time.Timer
	timeout time.Duration
}

var errStalled = errors.New("the server sent nothing for stall_seconds")

func (c Config) watch(ctx context.Context) *watchdog {
	w := &watchdog{timeout: seconds(c.StallSeconds)}
	w.ctx, w.cancel = context.WithCancelCause(ctx)
	w.timer = time.AfterFunc(w.timeout, func() { w.cancel(errStalled) })
	return w
}

// end ends the request, and returns err or the stall that caused it.
func (w *watchdog) end(err error) error {
	w.timer.Stop()
	w.cancel(nil)
	if err != nil && errors.Is(context.Cause(w.ctx), errStalled) {
		return &passing{error: errStalled}
	}
	return err
}

// ask repeats a short request until it succeeds or the retries run out.
func ask[T any](ctx context.Context, c Config, request func(context.Context) (T, error)) (T, error) {
	for retries := c.retrier(); ; {
		w := c.watch(ctx)
		answer, err := request(w.ctx)
		if err = w.end(err); err == nil {
			return answer, nil
		}
		if err = retries.wait(ctx, err); err != nil {
			return answer, err
		}
	}
}

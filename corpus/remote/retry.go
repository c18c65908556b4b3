package remote

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"github.com/cenkalti/backoff/v7"
)

const (
	doubtfulRetries = 2
	// A busy cache answers 403 now and then, but a ban only grows with each request.
	forbiddenRetries = 5
	quietRetries     = 2 // a busy server makes so many routine
	maxRetryAfter    = 10 * time.Minute
)

// A retrier spaces out the tries of one operation: exponential backoff, with jitter.
type retrier struct {
	Config
	url       string
	failures  int  // since the last new byte
	forbidden int  // how many of those were a 403
	reached   bool // the object has been reached before
	waits     backoff.ExponentialBackOff
}

func (c Config) retrier(url string) retrier {
	return retrier{Config: c, url: url, waits: backoff.ExponentialBackOff{
		InitialInterval:     seconds(min(c.FirstWaitSeconds, c.MaxWaitSeconds)),
		MaxInterval:         seconds(c.MaxWaitSeconds),
		Multiplier:          2,
		RandomizationFactor: 0.5, // so that a cluster's tasks do not return together
	}}
}

func seconds(s float64) time.Duration { return time.Duration(s * float64(time.Second)) }

func (r *retrier) progress() {
	r.failures = 0
	r.forbidden = 0
	r.reached = true
	r.waits.Reset()
}

// wait returns nil when it is time to try again after err.
func (r *retrier) wait(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	r.failures++
	if final := r.giveUp(err); final != nil {
		return final
	}
	pause := max(r.waits.NextBackOff(), min(retryAfter(err), maxRetryAfter))
	if r.failures > quietRetries && r.Log != nil {
		r.Log.WarnContext(ctx, fmt.Sprintf("%s: %v; retry %d of %d in %v", redactURL(r.url), err, r.failures, r.Retries, pause.Round(time.Second)))
	}
	select {
	case <-time.After(pause):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// giveUp returns the error to end with, or nil if err is worth another try.
func (r *retrier) giveUp(err error) error {
	spent := r.failures > r.Retries
	refusal, refused := errors.AsType[*StatusError](err)
	transient, isTransient := errors.AsType[*transientError](err)
	switch {
	case refused && refusal.Status == http.StatusForbidden:
		r.forbidden++
		if refusal.Final || spent || r.forbidden > forbiddenRetries {
			return fmt.Errorf("%w: %w; %s", ErrForbidden, err, r.forbiddenAdvice(refusal))
		}
	case refused && refusal.Status == http.StatusNotFound:
		return fmt.Errorf("there is no such file: %w", err)
	case refused && refusal.Status == http.StatusUnauthorized:
		return fmt.Errorf("%w; if it needs a bearer token, set token and token_host under [remote]", err)
	case refused && errors.Is(err, errChanged):
		return fmt.Errorf("%w: it has shrunk", errChanged)
	case refused && !isBusy(refusal.Status), !refused && !isTransient:
		return err
	case spent, isTransient && transient.doubtful && !r.reached && r.failures > doubtfulRetries:
		return fmt.Errorf("gave up after %d tries: %w", r.failures, err)
	}
	return nil
}

func (r *retrier) forbiddenAdvice(refusal *StatusError) string {
	switch {
	case refusal.Final:
		return "check the credentials, and what they may read"
	case IsCommonCrawl(r.url):
		return "Common Crawl blocks clients that ask too much: wait some hours, and resume with a lower max_connections or with a mirror as base_url"
	}
	return fmt.Sprintf("it did so %d times, so either it has blocked this client for asking too much, or a credential or signature is wrong or has expired", r.forbidden)
}

// isBusy reports whether an HTTP status says to come back later.
func isBusy(status int) bool {
	return status == http.StatusTooManyRequests || status == http.StatusRequestTimeout ||
		status >= 500 && status != http.StatusNotImplemented
}

// retryAfter returns the wait that the server asked for, or 0.
func retryAfter(err error) time.Duration {
	refusal, ok := errors.AsType[*StatusError](err)
	if !ok {
		return 0
	}
	value := refusal.Header.Get("Retry-After")
	if n, err := strconv.ParseInt(value, 10, 32); err == nil {
		return time.Duration(n) * time.Second
	}
	if when, err := http.ParseTime(value); err == nil {
		return time.Until(when)
	}
	return 0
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
		return &transientError{error: errStalled}
	}
	return err
}

// retry repeats a short request until it succeeds or the retries run out.
func (c Config) retry(ctx context.Context, url string, request func(context.Context) error) error {
	retries := c.retrier(url)
	for {
		w := c.watch(ctx)
		err := w.end(request(w.ctx))
		if err == nil {
			return nil
		}
		if err := retries.wait(ctx, err); err != nil {
			return err
		}
	}
}

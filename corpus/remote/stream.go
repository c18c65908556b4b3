package remote

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/zeebo/xxh3"
)

var errChanged = errors.New("the object changed on the server")

// A stream reads an object once from start to end, over as many connections as
// that takes.
//
// A new connection asks for the rest by range, and its reply must show the same
// size and version. Where the server gives no version or ignores ranges, the
// stream reads from the start again and compares what it skips by hash.
type stream struct {
	Config
	ctx     context.Context
	store   Store
	url     string
	object  Object // what is known of it so far
	retries retrier

	offset int64
	hash   xxh3.Hasher // of the bytes before offset

	body      io.ReadCloser // nil between connections
	watchdog  *watchdog
	delivered bool // this connection has brought new bytes
	err       error
}

func (c Config) openStream(ctx context.Context, store Store, url string, expected Object) (io.ReadCloser, error) {
	s := &stream{Config: c, ctx: ctx, store: store, url: url, object: expected, retries: c.retrier(url)}
	s.retries.reached = expected != unknown
	if err := s.connect(); err != nil {
		return nil, err
	}
	return s, nil
}

func (s *stream) Read(p []byte) (n int, err error) {
	for n == 0 && s.err == nil && len(p) > 0 {
		if s.body == nil {
			s.fail(s.connect())
			continue
		}
		n, err = s.readBody(p)
		if n > 0 {
			_, _ = s.hash.Write(p[:n])
			s.offset += int64(n)
			s.delivered = true
			s.retries.progress()
		}
		switch size := s.object.Size; {
		case size >= 0 && s.offset > size:
			s.fail(fmt.Errorf("%w: it has grown past %d bytes", errChanged, size))
			return 0, s.err
		case err == nil:
		case s.offset == size || size < 0 && err == io.EOF: //nolint:errorlint // a wrapped io.EOF is a failure
			s.err = io.EOF
		default:
			// A connection that worked is made again at once.
			err = s.disconnect(broken(err))
			if !s.delivered || s.Retries == 0 {
				s.fail(s.retries.wait(s.ctx, err))
			}
		}
	}
	if n > 0 {
		return n, nil
	}
	return 0, s.err
}

// fail ends the stream, unless err is nil.
func (s *stream) fail(err error) {
	if err != nil {
		s.err = fmt.Errorf("at byte %d: %w", s.offset, err)
	}
}

// broken hides the io.EOF of a dropped connection, lest it pass for the end.
func broken(err error) error {
	return &transientError{error: errors.New("the connection broke: " + Redact(err.Error()))}
}

func (s *stream) readBody(p []byte) (int, error) {
	s.watchdog.timer.Reset(s.watchdog.timeout)
	defer s.watchdog.timer.Stop()
	return s.body.Read(p)
}

func (s *stream) connect() error {
	for {
		s.watchdog = s.watch(s.ctx)
		s.delivered = false
		err := s.request()
		if err == nil {
			s.watchdog.timer.Stop()
			return nil
		}
		err = s.disconnect(err)
		if err := s.retries.wait(s.ctx, err); err != nil {
			return err
		}
	}
}

func (s *stream) request() error {
	from := s.offset
	if s.object.Version == "" {
		from = 0
	}
	r, err := s.store.Get(s.watchdog.ctx, s.url, from)
	if err != nil {
		return err
	}
	s.body = r.Body
	start, size, err := r.span()
	switch {
	case err != nil:
		return err
	case s.object.Size >= 0 && size >= 0 && size != s.object.Size:
		return fmt.Errorf("%w: it had %d bytes, and has %d", errChanged, s.object.Size, size)
	case s.object.Version != "" && r.Version != s.object.Version:
		return fmt.Errorf("%w: its version was %q, and is %q", errChanged, s.object.Version, r.Version)
	case start != 0 && start != from:
		return fmt.Errorf("the server was asked for byte %d on, and sent byte %d on", from, start)
	case start < s.offset:
		if err := s.skipDelivered(); err != nil {
			return err
		}
	}
	s.object = Object{Size: max(s.object.Size, size), Version: r.Version}
	return nil
}

func (s *stream) skipDelivered() error {
	var hash xxh3.Hasher
	if _, err := io.CopyN(&hash, readerFunc(s.readBody), s.offset); err != nil {
		return broken(err)
	}
	if hash.Sum128() != s.hash.Sum128() {
		return fmt.Errorf("%w: its first %d bytes are no longer the same", errChanged, s.offset)
	}
	return nil
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }

// disconnect returns err, or the stall that caused it.
func (s *stream) disconnect(err error) error {
	if s.body != nil {
		_ = s.body.Close()
		s.body = nil
	}
	return s.watchdog.end(err)
}

func (s *stream) Close() error {
	s.err = os.ErrClosed
	return s.disconnect(nil)
}

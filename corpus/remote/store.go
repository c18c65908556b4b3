package remote

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"sync"

	"github.com/refinedweb-go/refinedweb/corpus"
)

// A Store serves the URLs of one scheme. Its methods make one request each, and
// this package repeats and resumes them. They return a [*StatusError] for a
// refusal, and the result of [NetworkError] for a request that got no answer.
// Any other error is final. No error may quote a credential.
type Store interface {
	// Check refuses a malformed URL, without a request.
	Check(url string) error
	// Stat describes an object.
	Stat(ctx context.Context, url string) (Object, error)
	// Get requests an object's bytes from offset on.
	Get(ctx context.Context, url string, offset int64) (Reply, error)
}

// A Bucket is a store that can list its objects, so that a URL can name a folder
// or a pattern. Its URLs have no query: ? and # are part of an object's name.
type Bucket interface {
	Store
	// List returns a page of the objects whose URLs start with prefix, and the
	// token of the next page. The first page has the token "", as has the end.
	List(ctx context.Context, prefix, token string) (page []Object, next string, err error)
}

// An Object is a file in a [Store].
type Object struct {
	URL     string // only List need give it
	Size    int64  // -1 if unknown
	Version string // such as an ETag; empty if unknown
}

var unknown = Object{Size: -1}

// A Reply is an object's bytes from some offset on.
type Reply struct {
	Object
	Body io.ReadCloser
	// ContentRange is that header of HTTP, if the reply has one. Size is then
	// taken from it, and otherwise Body is the whole object.
	ContentRange string
}

// stores maps each scheme to a func(Config) Store.
var stores sync.Map

// RegisterStore makes the URLs of a scheme, such as "s3", inputs. Call it from an
// init function. open is called often, so it must leave all slow work for later.
func RegisterStore(scheme string, open func(Config) Store) { stores.Store(scheme, open) }

func init() {
	RegisterStore("http", newHTTPStore)
	RegisterStore("https", newHTTPStore)
}

func openStore(scheme string, c Config) (Store, error) {
	if open, ok := stores.Load(scheme); ok {
		return open.(func(Config) Store)(c), nil
	}
	if scheme == "s3" {
		return nil, errors.New(`this program needs import _ "github.com/refinedweb-go/refinedweb/corpus/remote/s3" for s3:// URLs`)
	}
	return nil, fmt.Errorf("%s:// is not supported: a URL must start with https://, http:// or s3://", scheme)
}

// ErrForbidden is wrapped by the failure on a server that keeps answering 403.
// More requests would only prolong a ban, so a job stops on it.
var ErrForbidden = errors.New("access is forbidden")

// A StatusError is a server's refusal.
type StatusError struct {
	Status int         // of HTTP
	Code   string      // the server's name for the cause, if it has one
	Header http.Header // for Retry-After
	// Final marks a 403 that no wait will change, such as for wrong credentials.
	Final bool
}

func (e *StatusError) Error() string {
	return fmt.Sprintf("the server answers %d %s", e.Status, cmp.Or(e.Code, http.StatusText(e.Status)))
}

// Is makes a 404 a [corpus.ErrMissing], and a range past the end a change.
func (e *StatusError) Is(target error) bool {
	return e.Status == http.StatusNotFound && target == corpus.ErrMissing ||
		e.Status == http.StatusRequestedRangeNotSatisfiable && target == errChanged
}

// A transientError is a failure that another try may not meet.
type transientError struct {
	error
	// doubtful marks one that more likely comes from a wrong URL. Unless the
	// object has been reached before, it gets only doubtfulRetries.
	doubtful bool
}

func (e *transientError) Unwrap() error { return e.error }

// NetworkError marks a failure to get a whole answer as worth another try,
// unless it is a fault of TLS. It takes the secrets out of any URL in its text.
func NetworkError(err error) error {
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok || errors.Is(err, http.ErrSchemeMismatch) {
		return redacted{err}
	}
	if errors.Is(err, io.EOF) { // never wrapped, lest it pass for the end of the file
		return &transientError{error: errors.New("the server closed the connection without an answer")}
	}
	op, ok := errors.AsType[*net.OpError](err)
	refused := ok && op.Op == "dial" && !op.Timeout()
	return &transientError{error: errors.New(Redact(err.Error())), doubtful: refused}
}

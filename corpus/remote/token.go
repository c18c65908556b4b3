package remote

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"strings"

	"golang.org/x/net/http/httpguts"
)

// A Secret is a string that can be read from a file of settings, but that comes
// out empty wherever it is written or printed.
type Secret struct{ value string }

// NewSecret wraps a string.
func NewSecret(value string) Secret { return Secret{value} }

// UnmarshalText takes the string as it is.
func (s *Secret) UnmarshalText(text []byte) error {
	s.value = string(text)
	return nil
}

// MarshalText returns nothing.
func (Secret) MarshalText() ([]byte, error) { return nil, nil }

// Format prints nothing, whatever the verb.
func (Secret) Format(fmt.State, rune) {}

func (c Config) token() string {
	return strings.TrimSpace(cmp.Or(c.Token.value, os.Getenv(c.TokenEnv)))
}

// tokenOrigin returns the scheme and host that get the token, or nil. A bare
// host stands for HTTPS, unless it is this machine.
func (c Config) tokenOrigin() *url.URL {
	host := c.TokenHost
	if !isURL(host) {
		host = "//" + host
	}
	origin, err := url.Parse(host)
	if err != nil || origin.Hostname() == "" {
		return nil
	}
	if origin.Scheme == "" && !isLoopback(origin.Hostname()) {
		origin.Scheme = "https"
	}
	return origin
}

func isLoopback(host string) bool {
	address, _ := netip.ParseAddr(host)
	return host == "localhost" || address.IsLoopback()
}

func (c Config) validateToken() error {
	switch {
	case c.Token.value == "" && c.TokenEnv == "":
		return nil
	case c.token() == "": // the name is not quoted, lest it be the token itself
		return errors.New("token_env names an environment variable that is not set")
	case !httpguts.ValidHeaderFieldValue(c.token()):
		return errors.New("the token holds a line break or another control character")
	case c.tokenOrigin() == nil:
		return errors.New("a token needs token_host, the one host that gets it, such as huggingface.co")
	}
	return nil
}

// A bearerTransport adds the token to each request for its origin. It sees every
// hop of a redirect, so no other host, subdomain or port gets the token.
type bearerTransport struct {
	token  string
	origin *url.URL
}

func (t bearerTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	if t.token != "" && t.owns(request.URL) && request.Header.Get("Authorization") == "" {
		request = request.Clone(request.Context())
		request.Header.Set("Authorization", "Bearer "+t.token)
	}
	return sharedTransport.RoundTrip(request)
}

func (t bearerTransport) owns(u *url.URL) bool {
	if t.origin == nil || t.origin.Scheme != "" && t.origin.Scheme != u.Scheme {
		return false
	}
	usual := map[string]string{"http": "80", "https": "443"}[u.Scheme]
	return strings.EqualFold(u.Hostname(), t.origin.Hostname()) && cmp.Or(u.Port(), usual) == cmp.Or(t.origin.Port(), usual)
}

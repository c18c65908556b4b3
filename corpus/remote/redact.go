package remote

import (
	"regexp"
	"strings"
	"sync"
)

// schemeOf returns a URL's scheme in lower case, and "" for a path.
func schemeOf(arg string) string {
	scheme, _, ok := strings.Cut(arg, "://")
	if !ok || len(scheme) < 2 || strings.ContainsAny(scheme, `/\`) { // one letter is a drive
		return ""
	}
	return strings.ToLower(scheme)
}

func isURL(arg string) bool { return schemeOf(arg) != "" }

// redactURL returns a URL without its user, password, query and fragment, as it may
// be shown or stored. A path comes back as it is.
func redactURL(arg string) string {
	scheme := schemeOf(arg)
	if scheme == "" {
		return arg
	}
	_, rest, _ := strings.Cut(arg, "://")
	rest = rest[userEnd(rest):]
	if scheme != "s3" || isSigned(rest) { // ? and # are ordinary in a key
		rest, _ = cutQuery(rest)
	}
	return scheme + "://" + rest
}

// userEnd returns the length of the user and password with which a URL goes on
// after its scheme. It allows for a password with an unescaped / ? or #.
func userEnd(rest string) int {
	authority := rest
	if end := strings.IndexAny(rest, "/?#"); end >= 0 {
		authority = rest[:end]
	}
	at := strings.LastIndexByte(authority, '@')
	host := authority[at+1:]
	if _, port, _ := strings.Cut(host, ":"); strings.Trim(port, "0123456789") != "" && host[0] != '[' {
		at = strings.LastIndexByte(rest, '@')
	}
	return at + 1
}

func cutQuery(url string) (before, query string) {
	if i := strings.IndexAny(url, "?#"); i >= 0 {
		return url[:i], url[i:]
	}
	return url, ""
}

func isSigned(key string) bool {
	_, query, _ := strings.Cut(key, "?")
	return strings.Contains(strings.ToLower(query), "signature=")
}

// urlPattern also finds a URL that was cleaned as a path, and has one slash left,
// and the query of one that is relative.
var urlPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)\b(?:\w+://|https?:/|s3:/)[^\s"]*[^\s":]|\?[^\s"=]+=[^\s"]*[^\s":]`)
})

// Redact takes the user, password and query, which may be secrets, out of the
// URLs in a message.
func Redact(message string) string {
	return urlPattern().ReplaceAllStringFunc(message, func(url string) string {
		if strings.HasPrefix(url, "?") {
			return ""
		}
		scheme, rest, _ := strings.Cut(url, ":/")
		if strings.HasPrefix(rest, "/") {
			return redactURL(url)
		}
		return strings.Replace(redactURL(scheme+"://"+rest), "://", ":/", 1)
	})
}

// A redacted is an error of a library, whose text may quote URLs.
type redacted struct{ error }

func (e redacted) Error() string { return Redact(e.error.Error()) }

func (e redacted) Unwrap() error { return e.error }

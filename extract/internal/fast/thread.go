package fast

import (
	"bytes"
	"strings"

	"github.com/refinedweb-go/refinedweb/extract/internal/outline"
)

// isThread reports whether a page's address or linked data says that it is a
// discussion, whose replies are main text and not comments on it.
func isThread(page *outline.Page, url string) bool {
	for _, data := range page.LinkedData {
		if bytes.Contains(data, []byte(`"DiscussionForumPosting"`)) || bytes.Contains(data, []byte(`"QAPage"`)) {
			return true
		}
	}
	_, url, _ = strings.Cut(url, "://")
	url, _, _ = strings.Cut(url, "?")
	host, path, _ := strings.Cut(url, "/")
	if subdomain, domain, _ := strings.Cut(host, "."); strings.Contains(domain, ".") {
		switch subdomain {
		case "forum", "forums", "foro", "foros", "bbs", "board", "boards", "community", "discuss", "discussions":
			return true
		}
	}
	for part := range strings.SplitSeq(path, "/") {
		switch strings.TrimSuffix(part, ".php") {
		case "forum", "forums", "thread", "threads", "showthread", "viewthread", "viewtopic", "discussions", "comments":
			return true
		}
	}
	return false
}

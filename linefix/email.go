package linefix

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/refinedweb-go/refinedweb/internal/text/prose"
)

// inName reports whether r can be in a mailbox or host name. Scripts without
// spaces cannot, or an address would swallow the sentence around it.
func inName(r rune) bool {
	return prose.InWord(r) && !prose.Unspaced(r) && !unicode.Is(unicode.Hangul, r) && r != 'ー'
}

// emailAt is the finder of e-mail addresses, whose anchor is the @.
func emailAt(text string, at int) (start, end int) {
	mailbox := mailboxBefore(text[:at])
	if mailbox == "" {
		return 0, 0
	}
	host := hostAfter(text[at+1:])
	start, end = at-len(mailbox), at+1+len(host)
	if host == "" || isLogin(text[:start], mailbox, text[end:]) || isServiceUnit(host) {
		return 0, 0
	}
	return start, end
}

// isLogin reports whether name@host names an account on a machine, to judge by
// the name and the text around the two.
func isLogin(before, name, after string) bool {
	if name == "git" || strings.HasSuffix(name, ".git") {
		return true
	}
	if slices.ContainsFunc([]string{"ssh://", "sftp://", "ssh ", "sftp "}, func(s string) bool { return strings.HasSuffix(before, s) }) {
		return true
	}
	path, ok := strings.CutPrefix(after, ":")
	return ok && (strings.HasPrefix(path, "~") || strings.HasPrefix(strings.TrimLeftFunc(path, prose.InWord), "/"))
}

// isServiceUnit tells the ends of systemd's names, such as getty@tty1.service, from hosts.
func isServiceUnit(host string) bool {
	return slices.Contains([]string{".service", ".socket", ".timer"}, host[strings.LastIndexByte(host, '.'):])
}

// mailboxBefore returns the mailbox that s ends in.
func mailboxBefore(s string) string {
	inMailbox := func(r rune) bool { return inName(r) || strings.ContainsRune(".+-_%'", r) }
	mailbox := s[len(strings.TrimRightFunc(s, inMailbox)):]
	if dots := strings.LastIndex(mailbox, ".."); dots >= 0 {
		mailbox = mailbox[dots:]
	}
	return strings.TrimLeft(mailbox, ".'-")
}

// hostAfter returns the host name that s starts with. It ends with its last
// label that starts as a top-level domain does.
func hostAfter(s string) string {
	host := prefixFunc(s, func(r rune) bool { return inName(r) || r == '.' || r == '-' })
	host, _, _ = strings.Cut(host, "..")
	for dot := strings.LastIndexByte(host, '.'); dot > 0; dot = strings.LastIndexByte(host, '.') {
		top := host[dot+1:]
		if !strings.HasPrefix(top, "xn--") {
			top = prefixFunc(top, func(r rune) bool { return r != '-' && !unicode.IsDigit(r) })
		}
		if isScaledImage(host[:dot], top) {
			return ""
		}
		if utf8.RuneCountInString(top) >= 2 {
			return host[:dot+1+len(top)]
		}
		host = host[:dot]
	}
	return ""
}

// prefixFunc returns the longest prefix of s whose characters all satisfy f.
func prefixFunc(s string, f func(rune) bool) string {
	return s[:len(s)-len(strings.TrimLeftFunc(s, f))]
}

// isScaledImage tells the ends of file names such as logo@2x.png from hosts.
func isScaledImage(name, extension string) bool {
	return strings.HasSuffix(name, "x") && slices.Contains([]string{"png", "jpg", "jpeg", "gif", "webp", "svg"}, extension)
}

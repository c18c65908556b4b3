package fast

import (
	"bytes"
	"slices"

	"github.com/refinedweb-go/refinedweb/extract/internal/outline"
)

// A pitch for a newsletter is often a plain paragraph at the end of the article,
// so it is the one thing that only its words give away. It has a call to join
// and something to join, which a report about either seldom has together. A
// phrase that may start with a capital is listed without its first letter.
var (
	pitchCalls = []string{
		"ign up for", "ign up to", "ign up here", "ign up now", "ign up today", "Subscribe", "subscribe to our", "subscribe to my", "oin our",
		"bonnieren Sie", "bonniere ", "etzt abonnieren", "elden Sie sich", "bonnez-vous", "nscrivez-vous",
		"uscríbete", "uscríbase", "scriviti", "nscreva-se", "Assine ", "chrijf je in",
		"apisz się", "одписывайтесь", "одпишитесь", "欢迎订阅", "欢迎关注", "请关注",
	}
	pitchObjects = []string{
		"ewsletter", "inbox", "mailing list", "our channel",
		"lettre d", "oletín", "oletim", "ieuwsbrief", "ассылк", "канал", "公众号",
	}
)

// isPitch reports whether a line asks the reader to subscribe.
func (j *Judge) isPitch(i int) bool {
	const shortest, longest = 20, 250
	line := &j.page.Lines[i]
	if line.Kind != outline.Paragraph || line.Item != 0 || line.Size < shortest || line.Size > longest {
		return false
	}
	text := j.page.Text(i)
	has := func(phrase string) bool { return bytes.Contains(text, []byte(phrase)) }
	return slices.ContainsFunc(pitchObjects, has) && slices.ContainsFunc(pitchCalls, has)
}

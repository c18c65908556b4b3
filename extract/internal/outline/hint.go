package outline

import (
	"strings"

	"github.com/refinedweb-go/refinedweb/extract/internal/lex"
)

// A Hint is a set of guesses at what an element is for, from its tag and from
// the words in its class, id, role and itemprop.
type Hint uint32

// The hints.
const (
	Navigation Hint = 1 << iota
	Footer
	Header
	Aside
	Widget
	Related
	Comments
	Sharing
	Advert
	Signup
	Overlay
	Byline
	Caption
	Control
	Legal
	Hidden      // until a script shows it, as tabs and accordions are
	Undisplayed // by its own style
	Spoken      // for screen readers only
	Teaser
	Review
	Post
	Answer
	Content
	Main
	Article
	Story // named outright as the body of an article
	Forum
	Product
	Consent // a notice about cookies

	// The two halves of a name such as "entry-content", which together make a Story.
	Subject
	Substance

	// NumHints is how many hints there are.
	NumHints = iota

	// Boilerplate is the hints that speak against main text: Navigation to Spoken.
	Boilerplate = Spoken<<1 - 1
)

// modifier marks a name such as "has-sidebar" or "tag-cookies", which does not name a sidebar or a notice.
const modifier Hint = 1 << NumHints

// Most authors name their classes in English, whatever the language of the
// page. The second line of a group has words that others use.
var vocabulary = []struct {
	hint  Hint
	words string
}{
	{Navigation, `nav navbar navigation menu menus submenu megamenu subnav breadcrumb breadcrumbs crumbs pagination pager paging toc
		toolbar dropdown skip prev previous next mainmenu topmenu topnav mainnav sidenav navbox pagenav navheader navfooter
		navi menue nawigacja navigace navegacion crumb`},
	{Footer, `footer foot contentinfo colophon pagefooter sitefooter
		stopka fuss fusszeile rodape podval paticka`},
	{Header, `header masthead topbar banner hdr logo
		naglowek kopf cabecera`},
	{Aside, `sidebar aside complementary rail side sidebox secondary sidebars sphinxsidebar rightbar leftbar rightcol rightcolumn
		seitenleiste marginal marginalie lateral`},
	{Widget, "widget widgets textwidget weather poll"},
	{Related, `related relatedposts recommended recommendations recommend popular trending latest recent similar more also readmore
		recirc upsell upsells hot mostread mostpopular morenews lastnews seealso outbrain taboola yarpp
		verwandte polecane podobne zobacz powiazane relacionadas relacionados correlati anons xgyd tuijian`},
	{Comments, `comment comments commentlist commentform respond disqus
		kommentar kommentare komentarz komentarze koment komment komentare commentaire commentaires comentario comentarios
		commenti coment reacties yorum yorumlar pinglun`},
	{Sharing, "share shares sharing social follow like likes sociable addthis sharedaddy print shariff sharebar sharethis vote votes"},
	{Advert, `ad ads advert adverts advertisement advertising sponsor sponsored promo promotion adsense adv adbox affiliate
		werbung anzeige reklama reklam publicidad publicidade publicite`},
	{Signup, "newsletter subscribe subscription signup login signin register cta optin paywall donate contact abo"},
	{Overlay, "modal popup dialog overlay drawer tooltip popover lightbox notification offcanvas"},
	{Overlay | Consent, "cookie cookies consent gdpr onetrust cookiebot cookiebar cookienotice cookielaw"},
	{Byline, `byline author authors bio meta metadata date time timestamp published posted tags categories profile userinfo signature
		stats postmeta postinfo postprofile postmetadata sig sign
		autor auteur datum fecha tagi`},
	{Caption, `caption credit credits figcaption gallery photo slideshow attribution
		foto bildunterschrift podpis legende`},
	{Control, "button btn form search filter filters facet facets sort cart actions controls submit"},
	{Legal, `copyright disclaimer disclosure legal privacy notice
		impressum datenschutz`},
	{Teaser, "teaser card cards excerpt thumb thumbnail carousel slider slide swiper tile"},
	{Review, "review reviews testimonial testimonials rating"},
	{Post, "message reply thread postbody postmessage postbit msg"},
	{Forum, "forum forums topic bbs"},
	{Product, "product products price pricing pdp collection"},
	{Answer, "faq faqs accordion answer question description specs specifications features collapse toggle tabpanel spoiler"},
	{Content, "prose markdown richtext rte wysiwyg rich editor"},
	{Main, "main maincontent primary"},
	{Story, `articlebody articletext articlecontent storybody storycontent storytext postcontent entrycontent bodytext
		newstext newsbody newscontent posttext entrytext entrybody fulltext artibody artikeltext fliesstext zhengwen`},
	{Subject, `article entry post story blog news
		art artikel beitrag artykul articulo articolo noticia materia clanek haber`},
	{Substance, `body content text
		txt inhalt tresc tekst texto texte testo cuerpo contenido contenu conteudo`},
	{modifier, "has with no without tag category is not js"},
}

// A wordTable is an open-addressed table from the key of a word to its hints.
// It is asked about every word of every new class, and a map takes twice as long.
type wordTable [1 << 11]struct {
	key  uint32
	hint Hint
}

// slot returns the place of a key, or the empty place where it would go.
func (t *wordTable) slot(key uint32) uint32 {
	i := key * 0x9e3779b1 >> 21
	for t[i].hint != 0 && t[i].key != key {
		i = (i + 1) % uint32(len(t))
	}
	return i
}

var wordHints = func() (table wordTable) {
	for _, group := range vocabulary {
		for word := range strings.FieldsSeq(group.words) {
			var key uint32
			for _, c := range []byte(word) {
				key = extendWord(key, c)
			}
			entry := &table[table.slot(key)]
			entry.key = key
			entry.hint |= group.hint
		}
	}
	return table
}()

func extendWord(key uint32, letter byte) uint32 { return key*33 + uint32(letter&31) }

var tagHints = [256]Hint{
	lex.Nav: Navigation, lex.Menu: Navigation, lex.Footer: Footer, lex.Header: Header, lex.Aside: Aside,
	lex.Dialog: Overlay, lex.Noscript: Overlay, lex.Time: Byline, lex.Address: Byline, lex.Figcaption: Caption,
	lex.Form: Control, lex.Label: Control, lex.Fieldset: Control, lex.Details: Answer,
	lex.Main: Main, lex.Article: Article,
}

func isUpper(c byte) bool { return 'A' <= c && c <= 'Z' }
func isLower(c byte) bool { return 'a' <= c && c <= 'z' }

// nameHints reads a list of names such as "postBody share-bar".
func nameHints(names []byte) (hints Hint) {
	for i := 0; i < len(names); i++ {
		start := i
		var name Hint
		for i < len(names) && names[i] > ' ' {
			if c := names[i]; !isUpper(c) && !isLower(c) {
				if c == ':' || c == '[' {
					name |= modifier // a style that applies under some condition
				}
				i++
				continue
			}
			// A word is capitals, then small letters.
			var key uint32
			for ; i < len(names) && isUpper(names[i]); i++ {
				key = extendWord(key, names[i])
			}
			for ; i < len(names) && isLower(names[i]); i++ {
				key = extendWord(key, names[i])
			}
			if name&modifier == 0 {
				name |= wordHints[wordHints.slot(key)].hint
			}
		}
		switch string(names[start:i]) {
		case "sr-only", "screen-reader-text", "visually-hidden", "visuallyhidden":
			name = Spoken
		case "more-text", "moretext", "text-more", "more-content", "content-more", "read-more-text", "read-more-content":
			name = Substance // the rest of a text, behind a button
		}
		if name&^modifier == Subject|Substance {
			name = Story
		}
		hints |= name
	}
	return hints & (1<<NumHints - 1)
}

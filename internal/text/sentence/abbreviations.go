package sentence

import (
	"strings"
	"sync"

	"github.com/refinedweb-go/refinedweb/internal/text/prose"
)

// isAbbreviation reports whether a full stop after word is likely part of it.
func isAbbreviation(word string) bool {
	const longest = 12
	if word == "" || len(word) > longest {
		return false
	}
	if _, last, dotted := strings.Cut(word, "."); dotted && !strings.ContainsAny(word, digits) {
		// U.S, e.g and Ph.D, but not example.org
		return prose.Chars(last[strings.LastIndexByte(last, '.')+1:]) == 1
	}
	var buf [2 * longest]byte
	return abbreviations()[string(prose.AppendLower(buf[:0], word))]
}

// abbreviations are those that often stand before a capital letter or a
// number. Single letters need no entry, and ordinary words can have none.
var abbreviations = wordSet(`
		mr mrs ms mx dr drs prof st sr jr messrs mme mlle mt ft rev fr hon pres gov sen rep gen col lt sgt capt cpl maj
		brig cmdr adm supt insp det pvt esq inc ltd co corp bros dept univ assn ave blvd rd hwy
		jan feb apr jun jul aug sep sept oct nov dec mon tue tues thu thur thurs fri
		vs cf etc al approx ca viz resp incl excl est fig figs eq eqs eqn sec sect ch chap vol vols pp ed eds nos ref refs
		thm def prop cor lem tab ver tel ext ibid op sq avg
		bzw bspw vgl ggf evtl inkl exkl zzgl usw sog nr str abs abb mio mrd hr dipl ing geb jh bd hrsg engl lat
		dhr mevr mw ir bijv blz enz
		mm mgr ste av env pág núm sra srta dra ud uds dña lic avda ej aprox sig sigg dott avv ecc pag exmo
		np tzw tzn tj ul im św inż ks godz tys mln mld itd itp např tzv sv mudr mj kb pl ún
		bl fx dvs osv kl esim ns doç vb örn bkz
		ул пр пер стр рис см тыс млн млрд руб коп гг им проф акад др св обл напр вул табл англ укр нем лат фр греч
		डॉ प्रो`)

// opensSentence reports whether s starts with a word that is no name, and so
// has its capital because a sentence starts.
func opensSentence(s string) bool { return openers()[firstWord(s)] }

var openers = wordSet("The This That These There It In If We You They He She For But However When Then Thus")

// isOrdinal reports whether word, which before ends in, numbers what follows
// its full stop, as in "A.2. Scope", "Figure 3. A map" and "am 3. Mai". Other
// languages than German go on in lower case after a date.
func isOrdinal(before, word, after string) bool {
	const longestLabel = 24
	if !strings.ContainsAny(word, digits) {
		isRoman := word != "" && strings.Trim(word, "IVX") == "" // II. Dünya Savaşı
		return isRoman && !opensSentence(after)
	}
	rest := prose.Trim(before[:len(before)-len(word)])
	if len(rest) <= longestLabel && !strings.ContainsFunc(rest, prose.IsSpace) {
		return true
	}
	isDay := len(word) <= 3 && strings.Trim(word, digits+".") == ""
	return isDay && (germanArticles()[strings.ToLower(lastWord(rest))] || germanMonths()[firstWord(after)])
}

var (
	germanArticles = wordSet("der die das den dem des am im vom zum zur beim ins sein seinem seinen seine ihr ihrem ihren ihre und bis")
	germanMonths   = wordSet("Januar Februar März April Mai Juni Juli August September Oktober November Dezember Jahrhundert")
)

// firstWord returns the letters and digits that s starts with.
func firstWord(s string) string { return s[:len(s)-len(strings.TrimLeftFunc(s, prose.InWord))] }

func wordSet(words string) func() map[string]bool {
	return sync.OnceValue(func() map[string]bool {
		set := map[string]bool{}
		for word := range strings.FieldsSeq(words) {
			set[word] = true
		}
		return set
	})
}

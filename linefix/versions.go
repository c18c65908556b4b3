package linefix

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// The words that name a version, and those that name a part of a document. As
// some of the latter may stand before an address too, they count only before
// small numbers.
var (
	versionWords = strings.Fields(`version versions ver v firmware build rev revision assemblyversion fileversion
		versión versão versione versie wersja версия версии`)
	sectionWords = strings.Fields(`§ section sections subsection sec sect chapter clause paragraph para article appendix annex figure fig
		table item step rule requirement theorem release update updated upgrade upgraded downgrade patch kernel ec oid
		abschnitt kapitel sección chapitre раздел пункт`)
	// productWords name what is known for versions of four small numbers. Not any
	// name will do, as a host's or a provider's stands before an address.
	productWords = strings.Fields("oracle 10g 11g 11gr2 12c 19c db2 websphere weblogic informix bios agesa driver sdk")
	// linkWords may stand between such a word and its number.
	linkWords = strings.Fields("and or from to through is was number no")
)

// isVersionOrSection reports whether four numbers with dots between them are
// no address, to judge by the text before and after them.
func isVersionOrSection(before string, numbers [4]byte, after string) bool {
	const reach, largestSection = 80, 40
	small := slices.Max(numbers[:]) <= largestSection
	line := before[max(len(before)-reach, 0):]
	line = line[strings.LastIndexByte(line, '\n')+1:]

	if small && (strings.HasSuffix(line, "==") || isHeading(line, after) || isFileName(line, after) || isPrerelease(after)) {
		return true
	}
	if isProduct(line) || strings.HasSuffix(line, ".so.") || strings.HasSuffix(strings.TrimRight(line, " :："), "版本") {
		return true
	}
	words := strings.FieldsFunc(strings.ToLower(line), func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(`,:="'(<>*-–`, r) })
	for _, word := range slices.Backward(words) {
		word = strings.TrimSuffix(word, ".")
		isNumber := strings.Contains(word, ".") && strings.Trim(word, "0123456789.") == ""
		if !isNumber && !slices.Contains(linkWords, word) {
			return slices.Contains(versionWords, word) || small && (slices.Contains(sectionWords, word) || slices.Contains(productWords, word))
		}
	}
	return false
}

// isHeading reports whether the numbers start a line, and a title follows.
func isHeading(line, after string) bool {
	if strings.Trim(line, "#*- \t") != "" {
		return false
	}
	title := strings.TrimLeft(strings.TrimPrefix(after, "."), " \t\u00a0")
	first, size := utf8.DecodeRuneInString(title)
	second, _ := utf8.DecodeRuneInString(title[size:])
	return unicode.IsUpper(first) && !unicode.IsUpper(second)
}

// isFileName reports whether the numbers stand in a name such as tool-1.2.3.4.zip.
func isFileName(line, after string) bool {
	isJoined := (strings.HasSuffix(line, "-") || strings.HasSuffix(line, "_")) && !isDigit(byteAt(line, len(line)-2))
	return isJoined && len(after) > 1 && (after[0] == '.' || after[0] == '-') && isAlnum(after[1])
}

func isPrerelease(after string) bool {
	return slices.ContainsFunc([]string{"-alpha", "-beta", "-rc", "-SNAPSHOT"}, func(s string) bool { return strings.HasPrefix(after, s) })
}

// isProduct reports whether line ends as a user agent's "Chrome/" does.
func isProduct(line string) bool {
	name, ok := strings.CutSuffix(line[strings.LastIndexByte(line, ' ')+1:], "/")
	isName := name != "" && !strings.ContainsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) })
	return ok && isName && unicode.IsUpper(rune(name[0])) && name != strings.ToUpper(name)
}

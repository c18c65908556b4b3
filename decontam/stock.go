package decontam

import (
	"regexp"
	"strings"
	"unicode"
)

// stockWords are what English test questions are made of, whatever they ask.
// In other languages, a stock question is known by being short or asked often.
var stockWords = wordSet(`
	a an the this that these those it its they their he his she her you your we one ones s
	is are was were be been being do does did has have had can could may might must should will would
	of in on at to for from by with about as into than and or nor but if not no yes
	what which who whom whose when where why how
	all any both each either neither none only other some most least more best above below following follows
	i ii iii iv b c d e true false correct incorrect right wrong accurate accurately valid except
	statement statements sentence sentences option options choice choices answer answers question questions
	choose select pick identify complete completes fill blank given listed provided based according regarding concerning
	passage text paragraph article excerpt story information author writer speaker main primary idea purpose point title
	describe describes described explain explains summarize summarizes express expresses support supports supported
	agree infer inferred conclude concluded conclusion suggest suggests likely probably strongly closely
	example argument assumption weaken weakens strengthen strengthens cannot determined enough`)

func wordSet(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

// contentSize returns how many of the first so many letters of s are not of stock words.
func contentSize(s string, letters int) int {
	var buffer [64]byte
	content := 0
	for word := range strings.FieldsFuncSeq(s, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsPunct(r) }) {
		folded := appendFolded(buffer[:0], word)
		size := min(len(folded), letters)
		if !stockWords[string(folded)] {
			content += size
		}
		letters -= size
		if letters == 0 {
			break
		}
	}
	return content
}

// optionLabel matches the "A." or "(b)" before a choice.
var optionLabel = regexp.MustCompile(`^\s*(?:[(（][A-Ja-j][)）]|[A-Ja-j] ?\)|[A-J](?:[.:]\s|[．、：]))\s*`)

func trimOptionLabel(choice string) string {
	label := optionLabel.FindString(choice)
	if len(label) == len(choice) {
		return choice
	}
	return choice[len(label):]
}

// splitOptions takes off the choices that a question lists in its last lines,
// as a page may order and label them otherwise, or give only the right one.
func splitOptions(question string) (stem string, options []string) {
	stem = strings.TrimSpace(question)
	for {
		cut := strings.LastIndexByte(stem, '\n')
		if cut < 0 || !optionLabel.MatchString(stem[cut:]) {
			break
		}
		options = append(options, stem[cut:])
		stem = strings.TrimSpace(stem[:cut])
	}
	if len(options) < 2 {
		return question, nil
	}
	for _, heading := range []string{"Options:", "Choices:", "Answer Choices:"} {
		stem = strings.TrimSuffix(stem, "\n"+heading)
	}
	return stem, options
}

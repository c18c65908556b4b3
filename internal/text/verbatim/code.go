package verbatim

import (
	"slices"
	"strings"
)

// A fence is a line that may open or close a block of code.
type fence struct {
	start, end int  // of the line, without its ending
	length     int  // of its run of marks
	bare       bool // it holds nothing else, so it can close a block
	// longestCloser is the length of the longest bare fence after this one.
	longestCloser int
}

// fencedBlocks returns the closed blocks of text. They are fenced as in
// CommonMark, at any depth of lists and quotations.
func fencedBlocks(text string) []Span {
	blocks := pairFences(fences(text, '`'))
	// Tildes also underline headings and divide the scenes of stories, so they
	// count only in a text without backtick fences, and only around code.
	if len(blocks) > 0 {
		return blocks
	}
	return slices.DeleteFunc(pairFences(fences(text, '~')), func(block Span) bool {
		code := text[block.Start:block.End]
		return strings.Contains(code, "~~~~~") || Wordy(code)
	})
}

// fences returns the lines of text that start with three or more of mark.
func fences(text string, mark byte) []fence {
	var found []fence
	for at := indexFrom(text, 0, mark); at < len(text); at = indexFrom(text, at, mark) {
		run := at
		at = runEnd(text, run)
		if at-run < 3 {
			continue
		}
		start := strings.LastIndexByte(text[:run], '\n') + 1
		end := indexFrom(text, at, '\n')
		margin := strings.Trim(text[start:run], " \t>\ufeff")
		info := strings.TrimSpace(text[at:end])
		if (margin == "" || isListMarker(margin)) && strings.IndexByte(info, mark) < 0 {
			found = append(found, fence{
				start:  start,
				end:    len(strings.TrimSuffix(text[:end], "\r")),
				length: at - run,
				bare:   margin == "" && info == "",
			})
		}
		at = end
	}
	return found
}

// isListMarker reports whether s is the bullets or numbers of nested list items.
func isListMarker(s string) bool {
	return strings.Trim(s, "-*+0123456789.) >") == "" && !isDigit(s[len(s)-1])
}

// pairFences closes each opening fence at the next bare one that is as long.
func pairFences(fences []fence) []Span {
	longest := 0
	for i, f := range slices.Backward(fences) {
		fences[i].longestCloser = longest
		if f.bare {
			longest = max(longest, f.length)
		}
	}
	var blocks []Span
	for len(fences) > 0 {
		opener := fences[0]
		fences = fences[1:]
		if opener.longestCloser < opener.length {
			continue
		}
		closer := slices.IndexFunc(fences, func(f fence) bool { return f.bare && f.length >= opener.length })
		blocks = append(blocks, Span{opener.start, fences[closer].end, Code})
		fences = fences[closer+1:]
	}
	return blocks
}

// longestInlineRun bounds the kinds of opener that can fail on one line, each
// of which costs a search to the line's end.
const longestInlineRun = 4

// inlineCode returns the end of the code that the backticks at text[at] open,
// or else the end of those backticks.
func inlineCode(text string, at int) (end int, found bool) {
	body := runEnd(text, at)
	if body-at > longestInlineRun {
		return body, false
	}
	for i := body; i < len(text) && text[i] != '\n'; {
		if text[i] != '`' {
			i++
			continue
		}
		end = runEnd(text, i)
		if end-i != body-at {
			i = end
			continue
		}
		// In `this' style of quoting, the next backtick opens the next word.
		if isSpace(text[i-1]) && !isSpace(text[body]) {
			break
		}
		return end, true
	}
	return body, false
}

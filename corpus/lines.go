package corpus

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/corpus/internal/jsonl"
)

const (
	// keptLineBytes is how much is saved of a line that is too long.
	keptLineBytes = 1 << 20
	// textlessRecords is how many records without text show that a file has none.
	textlessRecords = 1000
)

// A lineReader reads JSON Lines.
type lineReader struct {
	*reader
	textFields []string
	objects    splitter
	urls       urlFinder

	textless int64 // records without a text field
	noText   error // the fault of the first
}

func (r *reader) readLines() error {
	l := lineReader{reader: r, textFields: r.textFields()}
	for more := true; more; {
		r.position++
		line, size, ended := l.peekLine()
		var err error
		switch {
		case len(line) > r.MaxLineBytes:
			err = l.skipLongLine(line)
		case ended:
			err = l.parse(line, false)
			r.in.Discard(size)
		default:
			more, err = l.lastLine(line)
		}
		if err != nil {
			return err
		}
		if r.good == 0 && l.textless > r.bad/2 && (!more || l.textless == textlessRecords) {
			return fmt.Errorf("no text field: %w; name the right one with --text-field (text_field)", l.noText)
		}
	}
	return nil
}

// peekLine returns the next line, its size with its line end, and whether it
// has one. It looks no further than it takes to know that a line is too long.
func (l *lineReader) peekLine() (line []byte, size int, ended bool) {
	for seen := 0; ; {
		data := l.in.Peek(seen + 1)
		if i := bytes.IndexByte(data[seen:], '\n'); i >= 0 {
			return bytes.TrimSuffix(data[:seen+i], []byte("\r")), seen + i + 1, true
		}
		if len(data) == seen || len(data) > l.MaxLineBytes+len("\r") {
			return data, len(data), false
		}
		seen = len(data)
	}
}

func (l *lineReader) skipLongLine(start []byte) error {
	cause := l.fault(fmt.Errorf("the line is over max_line_bytes (%d)", l.MaxLineBytes))
	if err := l.rejectBad(refinedweb.Document{}, start[:min(l.MaxLineBytes, keptLineBytes)], "too_large", cause); err != nil {
		return err
	}
	for data := l.in.Peek(1); len(data) > 0; data = l.in.Peek(1) {
		if i := bytes.IndexByte(data, '\n'); i >= 0 {
			l.in.Discard(i + 1)
			break
		}
		l.in.Discard(len(data))
	}
	return nil
}

// lastLine takes what is left when the bytes run out, and reports whether more follow.
func (l *lineReader) lastLine(line []byte) (more bool, err error) {
	if err := l.streamFault(l.place()); err != nil {
		return false, err
	}
	if err := l.parse(bytes.TrimSuffix(line, []byte("\x1a")), true); err != nil { // DOS's end of file
		return false, err
	}
	return l.resume(l.place())
}

func (l *lineReader) place() string { return fmt.Sprintf("line %d", l.position) }

func (l *lineReader) fault(err error) error { return fmt.Errorf("%s: %w", l.place(), err) }

// parse emits or rejects a line.
func (l *lineReader) parse(raw []byte, last bool) error {
	// Files that were joined have a byte order mark in the middle.
	line := bytes.TrimPrefix(raw, []byte(byteOrderMark))
	if !hasPrefix(line, "{") && len(bytes.TrimLeft(line, blanks)) == 0 {
		return nil
	}
	bad := func(reason string, err error) error {
		return l.rejectBad(refinedweb.Document{}, raw, reason, l.fault(err))
	}
	switch err := l.objects.split(line, l.MaxDepth); {
	case err == nil:
	case last && (errors.Is(err, jsonl.ErrEnd) || line[len(line)-1] == 0):
		cut := fmt.Errorf("the file is cut short after byte %d: %w", l.in.Offset()+int64(len(raw)), err)
		if err := l.damage(l.fault(cut)); err != nil {
			return err
		}
		return bad("cut_short", err)
	case errors.Is(err, jsonl.ErrDepth):
		return bad("too_deep", fmt.Errorf("%w (%d)", err, l.MaxDepth))
	default:
		return bad("bad_json", err)
	}
	if !utf8.Valid(line) {
		return bad("bad_utf8", errors.New("it is not UTF-8: convert the file, as with iconv"))
	}
	text, err := l.textMember()
	if err != nil {
		if l.textless++; l.noText == nil {
			l.noText = l.fault(err)
		}
		return bad("no_text", err)
	}
	doc := refinedweb.Document{Fields: l.objects.fields(text), Origin: l.origin()}
	doc.Text = string(l.objects.text(l.objects.members[text].Value))
	doc.URL = l.urls.find(doc.Fields)
	return l.emit(doc)
}

// textMember returns the index of the member that holds the text.
func (l *lineReader) textMember() (int, error) {
	s := &l.objects
	var other error
	for _, want := range l.textFields {
		named := func(m jsonl.Member) bool { return string(s.text(m.Name)) == want }
		i := slices.IndexFunc(s.members, named)
		if i >= 0 && slices.ContainsFunc(s.members[i+1:], named) {
			// Readers differ in which they take, so one could slip past the stages.
			return 0, fmt.Errorf("it has the field %q twice", want)
		}
		if i >= 0 && s.line[s.members[i].Value.Start] == '"' {
			return i, nil
		}
		if i >= 0 && other == nil {
			value := s.members[i].Value
			other = fmt.Errorf("its field %q is %.20s, which is no string", want, s.line[value.Start:value.End])
		}
	}
	if other != nil {
		return 0, other
	}
	var names []string
	for _, m := range s.members[:min(len(s.members), 20)] {
		names = append(names, fmt.Sprintf("%.40q", s.text(m.Name)))
	}
	return 0, fmt.Errorf(`it has no string named "%s" among its fields [%s]`, strings.Join(l.textFields, `" or "`), strings.Join(names, " "))
}

// A splitter takes JSON objects apart, one after another.
type splitter struct {
	line    []byte
	members []jsonl.Member
	scratch []byte
}

func (s *splitter) split(line []byte, maxDepth int) (err error) {
	s.line = line
	s.members, err = jsonl.AppendMembers(s.members[:0], line, maxDepth)
	return err
}

// text returns the string at span. It is valid until the next call.
func (s *splitter) text(span jsonl.Span) []byte {
	if !span.Escaped {
		return s.line[span.Start+1 : span.End-1]
	}
	s.scratch = span.AppendText(s.scratch[:0], s.line)
	return s.scratch
}

// fields copies the members, but for the value of the one that holds the text.
// They share one allocation, which does not keep the text alive.
func (s *splitter) fields(text int) refinedweb.Fields {
	hole := s.members[text].Value
	var copied strings.Builder
	copied.Grow(len(s.line) - (hole.End - hole.Start))
	copied.Write(s.line[:hole.Start])
	copied.Write(s.line[hole.End:])
	rest := copied.String()
	at := func(offset int) int {
		if offset >= hole.End {
			return offset - (hole.End - hole.Start)
		}
		return offset
	}
	fields := make(refinedweb.Fields, len(s.members))
	for i, m := range s.members {
		fields[i] = refinedweb.Field{Name: rest[at(m.Name.Start)+1 : at(m.Name.End)-1], Value: rest[at(m.Value.Start):at(m.Value.End)]}
		if m.Name.Escaped {
			fields[i].Name = string(s.text(m.Name))
		}
	}
	fields[text] = refinedweb.TextField(fields[text].Name)
	return fields
}

package corpus

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/corpus/internal/jsonl"
)

// textlessRecords is how many records without text show that a file has none.
const textlessRecords = 1000

func linesCodec() Codec {
	return Codec{
		Format:       JSONL,
		Aliases:      []string{"json", "ndjson"},
		Magic:        []string{`{"`},
		Detect:       detectLines,
		Read:         readLines,
		NewWriter:    func(out *Output) (refinedweb.Sink, error) { return &lineWriter{out: out}, nil },
		Compressible: true,
	}
}

// detectLines finds a file whose first line is spaced out, blank or bad.
func detectLines(_ string, head []byte) bool {
	text := bytes.TrimLeft(head, blanks)
	if len(text) == 0 {
		return len(head) == sniffBytes
	}
	return (text[0] == '{' || bytes.Contains(head, []byte("\n{\""))) && foreign(head) == ""
}

// A lineReader reads JSON Lines.
type lineReader struct {
	lineScanner
	textFields []string
	objects    splitter

	emitted  int64
	rejected int64
	textless int64 // rejected for want of a text field
	noText   error // the fault of the first of those
}

func readLines(f *File) error {
	l := lineReader{lineScanner: lineScanner{File: f}, textFields: f.Config.TextFields()}
	l.bareCR = l.firstEndsInCR()
	for more := true; more; {
		line, size, ended := l.peekLine()
		var err error
		switch {
		case len(line) > f.Config.MaxLineBytes:
			err = l.reject(line[:min(f.Config.MaxLineBytes, keptBytes)], "too_large", l.errTooLong("line"))
			l.skipLine()
		case ended:
			err = l.parse(line, false)
			f.Discard(size)
		default:
			more, err = l.lastLine(line)
		}
		if err != nil {
			return err
		}
		mostlyTextless := l.emitted == 0 && l.textless > l.rejected/2
		if mostlyTextless && (!more || l.textless == textlessRecords) {
			return fmt.Errorf("%w: %w; name the right one with --text-field (text_field)", ErrNoText, l.noText)
		}
	}
	return nil
}

// firstEndsInCR reports whether the first object is followed by a CR and no LF.
func (l *lineReader) firstEndsInCR() bool {
	probe := lineScanner{File: l.File, bareCR: true}
	line, size, ended := probe.peekLine()
	return ended && bytes.HasSuffix(bytes.TrimRight(line, blanks), []byte("}")) && l.Peek(size)[size-1] == '\r'
}

// lastLine takes what is left when the bytes run out, and reports whether more follow.
func (l *lineReader) lastLine(line []byte) (more bool, err error) {
	if err := l.Ended(l.place()); err != nil {
		return false, err
	}
	if err := l.parse(bytes.TrimSuffix(line, []byte(dosEndOfFile)), true); err != nil {
		return false, err
	}
	return l.Resume(l.place())
}

func (l *lineReader) reject(raw []byte, reason string, cause error) error {
	l.rejected++
	doc := refinedweb.Document{Origin: refinedweb.Origin{Position: l.number}}
	return l.RejectBad(doc, raw, reason, l.fault(cause))
}

// parse emits or rejects a line.
func (l *lineReader) parse(raw []byte, last bool) error {
	// Files that were joined have a byte order mark in the middle.
	line := bytes.TrimPrefix(raw, []byte(byteOrderMark))
	if isBlank(line) {
		return nil
	}
	switch err := l.objects.split(line, l.Config.MaxDepth); {
	case err == nil:
	case last && (errors.Is(err, jsonl.ErrEnd) || line[len(line)-1] == 0):
		cut := fmt.Errorf("the file is cut short after byte %d: %w", l.Offset()+int64(len(raw)), err)
		if err := l.Damaged(l.fault(cut)); err != nil {
			return err
		}
		return l.reject(raw, "cut_short", err)
	case errors.Is(err, jsonl.ErrDepth):
		return l.reject(raw, "too_deep", fmt.Errorf("%w (%d)", err, l.Config.MaxDepth))
	default:
		return l.reject(raw, "bad_json", err)
	}
	if !utf8.Valid(line) {
		return l.reject(raw, "bad_utf8", errNotUTF8)
	}
	doc := refinedweb.Document{Origin: refinedweb.Origin{Position: l.number}}
	var text jsonl.Span
	if !l.Config.NoText {
		var err error
		if text, err = l.textMember(); err != nil {
			l.textless++
			l.noText = cmp.Or(l.noText, l.fault(err))
			return l.reject(raw, "no_text", err)
		}
		doc.Text = string(l.objects.text(text))
	}
	doc.Fields = l.objects.fields(text)
	l.emitted++
	return l.Emit(doc)
}

// textMember returns where the text lies in the line.
func (l *lineReader) textMember() (jsonl.Span, error) {
	s := &l.objects
	var other error
	for _, want := range l.textFields {
		named := func(m jsonl.Member) bool { return string(s.text(m.Name)) == want }
		i := slices.IndexFunc(s.members, named)
		if i >= 0 && slices.ContainsFunc(s.members[i+1:], named) {
			// Readers differ in which they take, so one could slip past the stages.
			return jsonl.Span{}, fmt.Errorf("it has the field %q twice", want)
		}
		if i >= 0 && s.line[s.members[i].Value.Start] == '"' {
			return s.members[i].Value, nil
		}
		if i >= 0 && other == nil {
			value := s.members[i].Value
			other = fmt.Errorf("its field %q is %.20s, which is no string", want, s.line[value.Start:value.End])
		}
	}
	if other != nil {
		return jsonl.Span{}, other
	}
	var names []string
	for _, m := range s.members[:min(len(s.members), 20)] {
		names = append(names, fmt.Sprintf("%.40q", s.text(m.Name)))
	}
	return jsonl.Span{}, fmt.Errorf(`it has no string named "%s" among its fields [%s]`, strings.Join(l.textFields, `" or "`), strings.Join(names, " "))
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

// fields copies the members, but for the value at hole, which is the text.
// They share one allocation, which does not keep the text alive.
func (s *splitter) fields(hole jsonl.Span) refinedweb.Fields {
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
		if m.Value == hole {
			fields[i] = refinedweb.TextField(fields[i].Name)
		}
	}
	return fields
}

// A lineWriter writes JSON Lines.
type lineWriter struct {
	out  *Output
	line []byte
}

func (w *lineWriter) Write(doc refinedweb.Document) error {
	line := append(w.line[:0], '{')
	for i, field := range doc.Fields {
		if i > 0 {
			line = append(line, ',')
		}
		line = jsonl.AppendQuoted(line, field.Name)
		line = append(line, ':')
		if field.IsText() {
			line = jsonl.AppendQuoted(line, doc.Text)
		} else {
			// A value may be indented JSON, where a newline is mere white space.
			line = append(line, strings.ReplaceAll(field.JSON(), "\n", " ")...)
		}
	}
	w.line = append(line, '}', '\n')
	_, err := w.out.Write(w.line)
	return err
}

func (w *lineWriter) Commit() error { return nil }

func (w *lineWriter) Abort() {}

package corpus

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"strings"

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
	l.findLineEnd()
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

// findLineEnd passes over blank lines, and lets a CR alone end a line if one
// follows the first object. Otherwise a CR is white space, as JSON has it.
func (l *lineReader) findLineEnd() {
	l.bareCR = true
	line, size, ended := l.peekLine()
	for ended && isBlank(line) {
		l.Discard(size)
		line, size, ended = l.peekLine()
	}
	l.number--
	l.bareCR = ended && bytes.HasSuffix(bytes.TrimRight(line, blanks), []byte("}")) && l.Peek(size)[size-1] == '\r'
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
	if !jsonl.IsUTF8(line) {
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
	}
	doc.Text, doc.Fields = l.objects.record(text)
	l.emitted++
	return l.Emit(doc)
}

// textMember returns where the text lies in the line.
func (l *lineReader) textMember() (jsonl.Span, error) {
	s := &l.objects
	var other error
	for _, want := range l.textFields {
		i := s.index(want, 0)
		if i >= 0 && s.index(want, i+1) >= 0 {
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

// index returns the first member of that name from the given one on, or -1.
func (s *splitter) index(name string, from int) int {
	for i := from; i < len(s.members); i++ {
		if string(s.text(s.members[i].Name)) == name {
			return i
		}
	}
	return -1
}

// record copies the object: its text, which lies at hole unless that is zero,
// and its fields. They share one allocation, unless the text is so long that a
// field should not keep it alive.
func (s *splitter) record(hole jsonl.Span) (text string, fields refinedweb.Fields) {
	const shortLine = 1024
	var rest string // the line, less the bytes that are cut out at the hole
	cut := 0
	switch {
	case hole == jsonl.Span{}:
		rest = string(s.line)
	case len(s.line) <= shortLine && !hole.Escaped:
		rest = string(s.line)
		text = rest[hole.Start+1 : hole.End-1]
	default:
		rest = jsonl.String(s.line[:hole.Start]) + jsonl.String(s.line[hole.End:])
		cut = hole.End - hole.Start
		text = hole.Text(s.line)
	}
	at := func(span jsonl.Span) string {
		if span.Start >= hole.End {
			return rest[span.Start-cut : span.End-cut]
		}
		return rest[span.Start:span.End]
	}
	fields = make(refinedweb.Fields, len(s.members))
	for i, m := range s.members {
		name := at(m.Name)
		name = name[1 : len(name)-1]
		if m.Name.Escaped {
			name = m.Name.Text(s.line)
		}
		if m.Value == hole {
			fields[i] = refinedweb.TextField(name)
		} else {
			fields[i] = refinedweb.Field{Name: name, Value: at(m.Value)}
		}
	}
	return text, fields
}

// A lineWriter writes JSON Lines.
type lineWriter struct {
	out    *Output
	line   []byte
	labels []label // of the last document's fields, which the next mostly shares
}

// A label is a field's name, and that as it starts a member.
type label struct{ name, quoted string }

func (w *lineWriter) label(index int, name string) string {
	if index == len(w.labels) {
		w.labels = append(w.labels, label{quoted: `"":`})
	}
	if w.labels[index].name != name {
		w.labels[index] = label{name, string(jsonl.AppendQuoted(nil, name)) + ":"}
	}
	return w.labels[index].quoted
}

func (w *lineWriter) Write(doc refinedweb.Document) error {
	line := append(w.line[:0], '{')
	for i, field := range doc.Fields {
		if i > 0 {
			line = append(line, ',')
		}
		line = append(line, w.label(i, field.Name)...)
		if field.IsText() {
			line = jsonl.AppendQuoted(line, doc.Text)
		} else {
			line = append(line, field.JSON()...)
		}
	}
	// A value may be indented JSON, where a newline is mere white space.
	if bytes.IndexByte(line, '\n') >= 0 {
		line = bytes.ReplaceAll(line, []byte("\n"), []byte(" "))
	}
	w.line = append(line, '}', '\n')
	_, err := w.out.Write(w.line)
	return err
}

func (w *lineWriter) Commit() error { return nil }

func (w *lineWriter) Abort() {}

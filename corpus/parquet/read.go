package parquet

import (
	"errors"
	"fmt"
	"iter"
	"strings"
	"unicode/utf8"

	"github.com/parquet-go/parquet-go/format"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/corpus/internal/codec"
)

// A reader turns the rows of a file into documents.
type reader struct {
	*file
	run     *refinedweb.Run
	name    string
	text    *node
	encoded string // the schema, as documents carry it

	rows     assembler
	ends     []int // of each column's JSON in the current row
	textless int64
	damaged  bool
}

func read(run *refinedweb.Run, input codec.File) iter.Seq[refinedweb.Document] {
	return func(yield func(refinedweb.Document) bool) {
		r := reader{file: &file{at: input, size: input.Size, limit: input.MaxRowBytes}, run: run, name: input.Name}
		r.rows.limit = input.MaxRowBytes
		if err := r.open(); err != nil {
			r.report(err)
			return
		}
		if r.footer.NumRows == 0 {
			return
		}
		var err error
		if r.text, err = r.schema.textColumn(input.TextFields); err == nil {
			r.encoded, err = r.schema.encode()
		}
		if err != nil {
			run.Fail(fmt.Errorf("%s: %w", r.name, err))
			return
		}
		r.readGroups(yield)
	}
}

func (s *schema) textColumn(wanted []string) (*node, error) {
	for _, name := range wanted {
		if i, ok := s.root.byName[name]; ok && s.root.children[i].canHoldText() {
			return s.root.children[i], nil
		}
	}
	var names []string
	for _, column := range s.root.children {
		names = append(names, column.name())
	}
	return nil, fmt.Errorf(`no text field: it has no string column named "%s" among %.40q; name the right one with --text-field (text_field)`,
		strings.Join(wanted, `" or "`), names[:min(len(names), 20)])
}

// report passes on a failure, or the file's first damage.
func (r *reader) report(err error) {
	if r.failure != nil {
		r.run.Fail(fmt.Errorf("%s: %w", r.name, r.failure))
	} else if !r.damaged {
		r.damaged = true
		r.run.Damaged(r.name, fmt.Errorf("%s: %w", r.name, err))
	}
}

// readGroups goes on after a damaged row group if the run does: each stands alone.
func (r *reader) readGroups(yield func(refinedweb.Document) bool) {
	for _, leaf := range r.schema.leaves {
		r.rows.cursors = append(r.rows.cursors, cursor{leaf: leaf, file: r.file})
	}
	var before int64
	for i, group := range r.footer.RowGroups {
		more, err := r.readGroup(&group, before, yield)
		if err != nil {
			r.report(fmt.Errorf("row group %d: %w", i+1, err))
		}
		if !more || r.run.Err() != nil {
			return
		}
		before += group.NumRows
	}
	if codec.TooBad(r.textless, before) {
		r.report(fmt.Errorf("%d of %d rows are bad: their %q is null", r.textless, before, r.text.name()))
	}
}

func (r *reader) readGroup(group *format.RowGroup, before int64, yield func(refinedweb.Document) bool) (more bool, err error) {
	if group.NumRows == 0 {
		return true, nil
	}
	for i := range r.rows.cursors {
		if err := r.rows.cursors[i].start(&group.Columns[i].MetaData); err != nil {
			return true, err
		}
	}
	for row := range group.NumRows {
		doc, hasText, err := r.readRow()
		doc.Origin = refinedweb.Origin{File: r.name, Position: before + row + 1}
		switch {
		case err != nil:
			return true, fmt.Errorf("row %d: %w", doc.Origin.Position, err)
		case !hasText:
			r.textless++
			r.run.RejectBad(doc, "no_text", fmt.Errorf("row %d: its %q is null", doc.Origin.Position, r.text.name()))
			if r.run.Err() != nil {
				return false, nil
			}
		case !yield(doc):
			return false, nil
		}
	}
	return true, r.checkEnd()
}

func (r *reader) checkEnd() (err error) {
	defer catch(&err)
	for i := range r.rows.cursors {
		c := &r.rows.cursors[i]
		if _, _, more, err := c.peek(); err != nil {
			return err
		} else if more {
			return c.fault(errors.New("it has more values than rows"))
		}
	}
	return nil
}

// readRow copies everything out of the pages, whose memory is used again.
func (r *reader) readRow() (doc refinedweb.Document, hasText bool, err error) {
	defer catch(&err)
	columns := r.schema.root.children
	r.rows.json, r.ends = r.rows.json[:0], r.ends[:0]
	for _, column := range columns {
		if column == r.text {
			doc.Text, hasText, err = r.readText()
		} else {
			err = r.rows.value(column, 0)
		}
		if err != nil {
			return doc, false, err
		}
		r.ends = append(r.ends, len(r.rows.json))
	}
	values, start := string(r.rows.json), 0
	doc.Schema, doc.Fields = r.encoded, make(refinedweb.Fields, len(columns))
	for i, column := range columns {
		doc.Fields[i] = refinedweb.Field{Name: column.name(), Value: values[start:r.ends[i]]}
		if column == r.text {
			doc.Fields[i] = refinedweb.TextField(column.name())
		}
		start = r.ends[i]
	}
	return doc, hasText, nil
}

func (r *reader) readText() (text string, ok bool, err error) {
	if absent, err := r.rows.skipAbsent(r.text, 0); absent || err != nil {
		return "", false, err
	}
	v, err := r.rows.cursors[r.text.first].take(0, r.text.def)
	return validUTF8(string(v.ByteArray())), true, err
}

// validUTF8 checks first, which is several times faster than the repair alone.
func validUTF8(text string) string {
	if utf8.ValidString(text) {
		return text
	}
	return strings.ToValidUTF8(text, "\uFFFD")
}

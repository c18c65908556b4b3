package parquet

import (
	"errors"
	"fmt"
	"strings"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/corpus"
	"github.com/refinedweb-go/refinedweb/corpus/internal/jsonl"
)

// A reader turns the rows of a file into documents.
type reader struct {
	*file
	input   *corpus.File
	text    *node  // nil if the records are read without a text
	encoded string // the schema, as documents carry it

	rows assembler
	ends []int // of each column's JSON in the current row
}

// openInput returns no file for one whose footer is damaged.
func openInput(input *corpus.File) (*file, error) {
	section, err := input.Section()
	if err != nil {
		return nil, err
	}
	f := &file{at: section, size: section.Size(), limit: input.Config.MaxLineBytes}
	if err := f.open(); err != nil {
		return nil, f.blame(input, err)
	}
	return f, nil
}

// blame returns a failure of the storage, and reports any other error as damage.
func (f *file) blame(input *corpus.File, err error) error {
	if f.failure != nil {
		return f.failure
	}
	return input.Damaged(err)
}

func readSchema(input *corpus.File) (string, error) {
	f, err := openInput(input)
	if f == nil {
		return "", err
	}
	return f.schema.encode()
}

func read(input *corpus.File) error {
	f, err := openInput(input)
	if f == nil || f.footer.NumRows == 0 {
		return err
	}
	r := reader{file: f, input: input, rows: assembler{limit: f.limit}}
	if !input.Config.NoText {
		if r.text, err = f.schema.textColumn(input.Config.TextFields()); err != nil {
			return err
		}
	}
	if r.encoded, err = f.schema.encode(); err != nil {
		return err
	}
	for _, leaf := range f.schema.leaves {
		r.rows.cursors = append(r.rows.cursors, cursor{leaf: leaf, file: f})
	}
	var before int64
	for i := range f.footer.RowGroups {
		if err := r.readGroup(i, before); err != nil {
			return err
		}
		before += f.footer.RowGroups[i].NumRows
	}
	return nil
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
	return nil, fmt.Errorf(`%w: it has no string column named "%s" among %.40q; name the right one with --text-field (text_field)`,
		corpus.ErrNoText, strings.Join(wanted, `" or "`), names[:min(len(names), 20)])
}

// readGroup returns nil after damage if the run goes on: each row group stands alone.
func (r *reader) readGroup(index int, before int64) error {
	group := &r.footer.RowGroups[index]
	damaged := func(err error) error { return r.blame(r.input, fmt.Errorf("row group %d: %w", index+1, err)) }
	if group.NumRows == 0 {
		return nil
	}
	for i := range r.rows.cursors {
		if err := r.rows.cursors[i].start(&group.Columns[i].MetaData); err != nil {
			return damaged(err)
		}
	}
	for row := before + 1; row <= before+group.NumRows; row++ {
		doc, hasText, err := r.readRow()
		if err != nil {
			return damaged(fmt.Errorf("row %d: %w", row, err))
		}
		doc.Origin.Position = row
		if hasText || r.text == nil {
			err = r.input.Emit(doc)
		} else {
			err = r.input.RejectBad(doc, nil, "no_text", fmt.Errorf("row %d: its %q is null", row, r.text.name()))
		}
		if err != nil {
			return err
		}
	}
	if err := r.checkEnd(); err != nil {
		return damaged(err)
	}
	return nil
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
	r.rows.json = r.rows.json[:0]
	r.ends = r.ends[:0]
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
	doc.Schema = r.encoded
	doc.Fields = make(refinedweb.Fields, len(columns))
	values := string(r.rows.json)
	start := 0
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
	return jsonl.ValidUTF8(string(v.ByteArray())), true, err
}

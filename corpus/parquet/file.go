package parquet

import (
	"cmp"
	"errors"
	"fmt"
	"io"

	"github.com/parquet-go/parquet-go/format"
)

// A Parquet file is magic, the column chunks of each row group, the footer, the
// footer's length and magic again.
const (
	magic       = "PAR1"
	trailerSize = 8
)

// A file is a Parquet input.
type file struct {
	at    io.ReaderAt
	size  int64
	limit int // on the bytes of the footer and of a page

	footer  format.FileMetaData
	schema  *schema
	buffer  []byte
	failure error // of the storage; any other error is damage
}

// read returns bytes that are valid until it is called again.
func (f *file) read(offset, length int64) ([]byte, error) {
	f.buffer = grown(f.buffer, int(length))
	_, err := f.ReadAt(f.buffer, offset)
	return f.buffer, err
}

// ReadAt is for bytes known to lie in the file, so any shortfall is a failure.
func (f *file) ReadAt(p []byte, offset int64) (int, error) {
	n, err := f.at.ReadAt(p, offset)
	if n == len(p) {
		return n, nil
	}
	f.failure = fmt.Errorf("reading at byte %d: %w", offset, cmp.Or(err, io.ErrUnexpectedEOF))
	return n, f.failure
}

// catch turns a panic of parquet-go, which damaged files can cause, into *err.
func catch(err *error) {
	if p := recover(); p != nil {
		*err = fmt.Errorf("it cannot be decoded: %v", p)
	}
}

func (f *file) open() (err error) {
	defer catch(&err)
	cut := fmt.Errorf("the file is cut short at byte %d: it has no Parquet footer", f.size)
	if f.size < int64(len(magic))+trailerSize {
		return cut
	}
	trailer, err := f.read(f.size-trailerSize, trailerSize)
	if err != nil || string(trailer[4:]) != magic {
		return cmp.Or(err, cut)
	}
	length := int64(le.Uint32(trailer))
	start := f.size - trailerSize - length
	if start < 0 || length > int64(f.limit) {
		return fmt.Errorf("the footer claims %d bytes, more than the file has or max_line_bytes allows", length)
	}
	if err := f.readFooter(start, length); err != nil {
		return fmt.Errorf("the footer at byte %d: %w", start, err)
	}
	return nil
}

func (f *file) readFooter(start, length int64) error {
	footer, err := f.read(start, length)
	if err != nil {
		return err
	}
	f.buffer = nil // the footer's strings stay in it
	if _, err := decodeThrift(footer, &f.footer); err != nil {
		return err
	}
	if f.footer.EncryptionAlgorithm.Value != nil {
		return errors.New("the columns are encrypted, which is not supported")
	}
	if f.schema, err = newSchema(f.footer.Schema, f.footer.KeyValueMetadata); err != nil {
		return err
	}
	var rows int64
	for i, group := range f.footer.RowGroups {
		rows += group.NumRows
		if group.NumRows < 0 || len(group.Columns) != len(f.schema.leaves) {
			return fmt.Errorf("row group %d does not match the schema", i+1)
		}
	}
	if rows != f.footer.NumRows {
		return fmt.Errorf("it claims %d rows, and its row groups %d", f.footer.NumRows, rows)
	}
	return nil
}

// pageHeader reads ever more, since a header does not say how long it is.
func (f *file) pageHeader(offset, end int64) (header format.PageHeader, length int64, err error) {
	most := min(end-offset, int64(f.limit))
	for window := int64(256); ; window *= 8 {
		data, err := f.read(offset, min(window, most))
		if err != nil {
			return header, 0, err
		}
		n, err := decodeThrift(data, &header)
		if window >= most || !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) {
			return header, int64(n), err
		}
	}
}

package parquet

import (
	"errors"
	"fmt"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

// maxThriftDepth is several times that of any Parquet structure.
const maxThriftDepth = 32

// decodeThrift decodes the structure at the start of data, and returns its
// length. It walks the bytes first, because the decoder allocates whatever a
// damaged list claims to hold, and running out of memory cannot be recovered from.
func decodeThrift[T format.FileMetaData | format.PageHeader](data []byte, into *T) (int, error) {
	var protocol thrift.CompactProtocol
	r := protocol.NewReaderFromBytes(data)
	if err := skipThrift(r, thrift.STRUCT, 0); err != nil {
		return 0, err
	}
	return r.BytesRead(), thrift.Unmarshal(&protocol, data[:r.BytesRead()], into)
}

func skipThrift(r thrift.Reader, t thrift.Type, depth int) (err error) {
	if depth > maxThriftDepth {
		return errors.New("it is nested too deep")
	}
	switch t {
	case thrift.TRUE, thrift.FALSE, thrift.I8:
		_, err = r.ReadInt8()
	case thrift.I16, thrift.I32, thrift.I64:
		_, err = r.ReadInt64()
	case thrift.DOUBLE:
		_, err = r.ReadFloat64()
	case thrift.BINARY:
		_, err = r.ReadBytes()
	case thrift.LIST:
		var list thrift.List
		for list, err = r.ReadList(); err == nil && list.Size > 0; list.Size-- {
			err = skipThrift(r, list.Type, depth+1)
		}
	case thrift.STRUCT:
		for err == nil {
			var field thrift.Field
			if field, err = r.ReadField(); err != nil || field.Type == thrift.STOP {
				break
			}
			if field.Type != thrift.TRUE && field.Type != thrift.FALSE { // these are their own value
				err = skipThrift(r, field.Type, depth+1)
			}
		}
	default:
		err = fmt.Errorf("it has a value of the unknown type %d", t)
	}
	return err
}

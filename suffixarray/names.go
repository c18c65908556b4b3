package suffixarray

// The evidence names the protected document that a run was found in. The marks
// give only the place of a segment, and the outlines of a protected shard say
// which segments are whose:
//
//	outline = uvarint(segments) uvarint(bytes of name) name

import (
	"encoding/binary"
	"maps"
	"slices"

	"github.com/refinedweb-go/refinedweb/phase"
	"github.com/refinedweb-go/refinedweb/phase/spill"
)

// unnamed stands for the documents of a saved index that has no outlines.
const unnamed = "(the saved index holds no names)"

func appendProtectedOutline(dst []byte, segments int, name string) []byte {
	dst = binary.AppendUvarint(dst, uint64(segments))
	dst = binary.AppendUvarint(dst, uint64(len(name)))
	return append(dst, name...)
}

// A namer names the sources in a shard's marks, when asked in their order. It
// reads the marks ahead of its caller, so that one pass over the outlines serves
// many.
type namer struct {
	task  *phase.Task
	marks *spill.Stream
	names map[place]string
}

// bytesPerName is a generous guess at what an entry of namer.names takes.
const bytesPerName = 256

func (n *namer) name(s source) (string, error) {
	wanted := s.place(n.task.Layout.Protected)
	for {
		if name, ok := n.names[wanted]; ok {
			return name, nil
		}
		if !n.marks.More() {
			return unnamed, n.marks.Err()
		}
		if err := n.readAhead(); err != nil {
			return "", err
		}
	}
}

// readAhead replaces the names by those of the next sources.
func (n *namer) readAhead() error {
	n.names = map[place]string{}
	for room := max(bufferBytes(n.task)/bytesPerName, 1); int64(len(n.names)) < room; {
		m, ok := readMark(n.marks)
		if !ok {
			break
		}
		if m.verdict().protected() {
			n.names[m.verdict().source().place(n.task.Layout.Protected)] = unnamed
		}
	}
	places := slices.Sorted(maps.Keys(n.names))
	for len(places) > 0 {
		end, _ := slices.BinarySearch(places, newPlace(places[0].shard()+1, 0))
		if err := n.lookUp(places[:end]); err != nil {
			return err
		}
		places = places[end:]
	}
	return n.marks.Err()
}

// lookUp names some places of one shard, which are in order.
func (n *namer) lookUp(places []place) error {
	return n.task.Read(tokenFiles, places[0].shard(), outlineSection, outlineSection+1, func(in *spill.Stream) error {
		var end uint64 // of the current document's segments
		var name []byte
		for len(places) > 0 && in.More() {
			end += in.Uvarint()
			name = in.Next(name[:0], int(in.Uvarint()))
			for len(places) > 0 && places[0].segment() < end {
				n.names[places[0]] = string(name)
				places = places[1:]
			}
		}
		return nil
	})
}

package parquet

import (
	pq "github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
)

// A shredder splits JSON values into the levels and values of leaf columns, as
// in the Dremel paper (Melnik et al. 2010). It is the inverse of an assembler.
type shredder struct {
	leaves  [][]pq.Value // they may point into the JSON
	count   int          // of the values in leaves
	members [][]byte     // a stack of the values of the objects being split
}

func newShredder(s *schema) *shredder { return &shredder{leaves: make([][]pq.Value, len(s.leaves))} }

// fits reports whether n's type can hold value. It leaves nothing behind.
func (s *shredder) fits(n *node, value []byte) bool {
	ok := s.value(n, value, 0)
	s.reset(n)
	return ok
}

// reset forgets the values of the leaves below n.
func (s *shredder) reset(n *node) {
	for i := n.first; i < n.end; i++ {
		s.leaves[i] = s.leaves[i][:0]
	}
	s.count = 0
	s.members = s.members[:0]
}

func (s *shredder) add(leaf int, v pq.Value, rep, def byte) {
	s.leaves[leaf] = append(s.leaves[leaf], v.Level(int(rep), int(def), leaf))
	s.count++
}

// value adds n's value, whose first entry in each leaf repeats at level rep.
// It fails if the type cannot hold the value.
func (s *shredder) value(n *node, value []byte, rep byte) bool {
	switch {
	case isNull(value) && n.repetition() == format.Optional:
		s.absent(n, rep)
		return true
	case isNull(value):
		return false
	case n.repetition() != format.Repeated:
		return s.content(n, value, rep)
	case value[0] != n.brackets()[0]:
		return false
	}
	rest := itemsOf(value)
	item := rest.next()
	if item == nil {
		s.absent(n, rep)
	}
	for ; item != nil; item = rest.next() {
		if n.form == formEntry {
			if !s.value(n.children[0], item, rep) || !s.value(n.children[1], rest.next(), rep) {
				return false
			}
		} else if !s.content(n, item, rep) {
			return false
		}
		rep = n.rep
	}
	return true
}

// absent records that n is null, or repeats no times.
func (s *shredder) absent(n *node, rep byte) {
	for i := n.first; i < n.end; i++ {
		s.add(i, pq.NullValue(), rep, n.def-1)
	}
}

func (s *shredder) content(n *node, value []byte, rep byte) bool {
	switch n.form {
	case formWrapper:
		return s.value(n.children[0], value, rep)
	case formLeaf:
		v, ok := n.scalar.parse(value)
		s.add(n.first, v, rep, n.def)
		return ok && !isNull(value)
	}
	return value[0] == '{' && s.object(n, value, rep)
}

func (s *shredder) object(n *node, value []byte, rep byte) bool {
	base := len(s.members)
	s.members = append(s.members, make([][]byte, len(n.children))...)
	rest := itemsOf(value)
	for name := rest.next(); name != nil; name = rest.next() {
		i, known := n.byName[string(unquoted(name))]
		if !known || s.members[base+i] != nil {
			return false
		}
		s.members[base+i] = rest.next()
	}
	for i, child := range n.children {
		if !s.value(child, s.members[base+i], rep) {
			return false
		}
	}
	s.members = s.members[:base]
	return true
}

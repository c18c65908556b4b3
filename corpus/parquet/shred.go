package parquet

import "github.com/parquet-go/parquet-go/format"

// A shredder splits JSON values into the levels and values of leaf columns, as
// in the Dremel paper (Melnik et al. 2010). It is the inverse of an assembler.
type shredder struct {
	pages   []page   // one for each leaf
	members [][]byte // a stack of the values of the objects being split
}

func newShredder(s *schema) *shredder { return &shredder{pages: make([]page, len(s.leaves))} }

// fits reports whether n's type can hold value. It leaves nothing behind.
func (s *shredder) fits(n *node, value []byte) bool {
	ok := s.value(n, value, 0)
	for i := n.first; i < n.end; i++ {
		s.pages[i].reset()
	}
	s.members = s.members[:0]
	return ok
}

// value adds n's value, whose first entry in each leaf repeats at level rep.
// It fails if the type cannot hold the value.
func (s *shredder) value(n *node, value []byte, rep byte) bool {
	switch {
	case isNull(value):
		return n.repetition() == format.Optional && s.absent(n, rep)
	case n.repetition() != format.Repeated:
		return s.content(n, value, rep)
	case value[0] != n.brackets()[0]:
		return false
	}
	rest := itemsOf(value)
	item := rest.next()
	if item == nil {
		return s.absent(n, rep)
	}
	for ; item != nil; item, rep = rest.next(), n.rep {
		if n.form == formEntry {
			if !s.value(n.children[0], item, rep) || !s.value(n.children[1], rest.next(), rep) {
				return false
			}
		} else if !s.content(n, item, rep) {
			return false
		}
	}
	return true
}

// absent records that n is null, or repeats no times.
func (s *shredder) absent(n *node, rep byte) bool {
	for i := n.first; i < n.end; i++ {
		s.pages[i].addLevels(rep, n.def-1)
	}
	return true
}

func (s *shredder) content(n *node, value []byte, rep byte) (ok bool) {
	switch n.form {
	case formWrapper:
		return s.value(n.children[0], value, rep)
	case formLeaf:
		p := &s.pages[n.first]
		p.addLevels(rep, n.def)
		p.values, ok = n.scalar.appendPlain(p.values, value)
		return ok && !isNull(value)
	}
	if value[0] != '{' {
		return false
	}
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

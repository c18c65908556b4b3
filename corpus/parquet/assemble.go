package parquet

import (
	"fmt"

	"github.com/parquet-go/parquet-go/format"
)

// An assembler joins the entries of leaf columns into JSON values.
type assembler struct {
	cursors []cursor
	json    []byte
	limit   int // on len(json): a few stored bytes can stand for many
}

// skipAbsent reports whether n is null or repeats no times, and if so takes the
// one entry that says so from each of its leaves.
func (a *assembler) skipAbsent(n *node, rep byte) (bool, error) {
	if n.repetition() == format.Required {
		return false, nil
	}
	if _, def, ok, err := a.cursors[n.first].peek(); !ok || def >= n.def {
		return false, err
	}
	for i := n.first; i < n.end; i++ {
		if _, err := a.cursors[i].take(rep, n.def-1); err != nil {
			return false, err
		}
	}
	return true, nil
}

// value appends n's next value, whose first entries repeat at level rep.
func (a *assembler) value(n *node, rep byte) error {
	absent, err := a.skipAbsent(n, rep)
	switch {
	case err != nil:
		return err
	case n.repetition() == format.Repeated:
	case absent:
		a.json = append(a.json, "null"...)
		return nil
	default:
		return a.content(n, rep)
	}
	a.json = append(a.json, n.brackets()[0])
	for more := !absent; more; rep = n.rep {
		if err := a.content(n, rep); err != nil {
			return err
		}
		next, _, ok, err := a.cursors[n.first].peek()
		if err != nil {
			return err
		}
		more = ok && next == n.rep
		if more {
			a.json = append(a.json, ',')
		}
	}
	a.json = append(a.json, n.brackets()[1])
	return nil
}

func (a *assembler) content(n *node, rep byte) error {
	if len(a.json) > a.limit {
		return fmt.Errorf("the row is longer than max_line_bytes (%d) as JSON", a.limit)
	}
	switch n.form {
	case formLeaf:
		v, err := a.cursors[n.first].take(rep, n.def)
		if err == nil {
			a.json = n.scalar.appendJSON(a.json, v)
		}
		return err
	case formWrapper:
		return a.value(n.children[0], rep)
	case formEntry:
		if err := a.value(n.children[0], rep); err != nil {
			return err
		}
		a.json = append(a.json, ':')
		return a.value(n.children[1], rep)
	}
	before := byte('{')
	for _, child := range n.children {
		a.json = append(a.json, before)
		a.json = append(a.json, child.label...)
		before = ','
		if err := a.value(child, rep); err != nil {
			return err
		}
	}
	a.json = append(a.json, '}')
	return nil
}

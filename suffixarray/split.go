package suffixarray

import (
	"cmp"
	"os"

	"github.com/refinedweb-go/refinedweb/phase/spill"
)

// A split divides candidates by one byte of their minimizers. It holds them in
// memory if they fit, and otherwise in a file with a section for each part.
type split struct {
	depth  int // which byte
	length int // of a window
	path   string
	memory int64

	parts [256]part
	file  *spill.File // nil if the parts are in memory
}

// A part is the candidates that agree in that byte.
type part struct {
	held      []byte
	tokens    int
	minimizer uint64
	mixed     bool // there are other minimizers too
}

func (s *split) fill(candidates candidateSeq) error {
	var out *spill.Writer
	var held int64
	var spillErr error
	err := candidates(func(c candidate) {
		section := s.count(c)
		switch {
		case out != nil:
			out.Append(section, c)
		case spillErr == nil:
			s.parts[section].held = append(s.parts[section].held, c...)
			held += int64(len(c))
			if held > s.memory {
				out, spillErr = s.spill()
			}
		}
	})
	if out == nil {
		return cmp.Or(err, spillErr)
	}
	if err := cmp.Or(err, out.Commit()); err != nil {
		return err
	}
	s.file, err = spill.Open(s.path)
	return err
}

// count adds a candidate to the figures of its part, and returns which that is.
func (s *split) count(c candidate) int {
	minimizer := c.minimizer(s.length)
	section := uint8(minimizer >> (8 * s.depth))
	p := &s.parts[section]
	p.mixed = p.mixed || p.tokens > 0 && p.minimizer != minimizer
	p.minimizer = minimizer
	p.tokens += len(c.tokens()) / 2
	return int(section)
}

// spill moves what is held to a new file, and returns its writer.
func (s *split) spill() (*spill.Writer, error) {
	out, err := spill.Create(s.path, len(s.parts), s.memory)
	if err != nil {
		return nil, err
	}
	for i := range s.parts {
		out.Append(i, s.parts[i].held)
		s.parts[i].held = nil
	}
	return out, nil
}

func (s *split) candidates(part int) candidateSeq {
	return func(use func(candidate)) error {
		if s.file == nil {
			eachCandidate(s.parts[part].held, s.length, use)
			return nil
		}
		var c candidate
		in := s.file.Section(part)
		for in.More() {
			c = in.Next(c[:0], candidateHeader)
			if in.Err() == nil {
				c = in.Next(c, c.size(s.length)-len(c))
			}
			if in.Err() == nil {
				use(c)
			}
		}
		return in.Err()
	}
}

// reset empties the split, for other candidates.
func (s *split) reset() {
	if s.file != nil {
		s.file.Close()
		s.file = nil
	}
	_ = os.Remove(s.path) // the task's folder goes in the end anyway
	for i := range s.parts {
		held := s.parts[i].held[:0]
		if int64(cap(held)) > 2*s.memory/int64(len(s.parts)) {
			held = nil
		}
		s.parts[i] = part{held: held}
	}
}

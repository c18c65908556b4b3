package pattern

import (
	"errors"
	"fmt"
	"regexp/syntax"
	"slices"
	"unicode"
	"unicode/utf8"
)

// Limits on a pattern, far above those of tokenizers in use.
const (
	maxSource       = 16 << 10
	maxInstructions = 1000
	maxClasses      = 64 // so that a set of them is a uint64
	maxStates       = 1000
)

var errTooComplex = errors.New("it is too complex")

// Compile compiles an expression in Oniguruma's syntax. The error names what is
// not supported.
func Compile(source string) (*Pattern, error) {
	if len(source) > maxSource {
		return nil, errTooComplex
	}
	translated, err := translate(source)
	if err != nil {
		return nil, err
	}
	tree, err := syntax.Parse(translated, syntax.Perl)
	if bad, ok := errors.AsType[*syntax.Error](err); ok {
		return nil, fmt.Errorf("%s: %.20s", bad.Code, bad.Expr)
	}
	if err := checkTree(tree); err != nil {
		return nil, err
	}
	program, err := syntax.Compile(tree.Simplify())
	if err != nil || len(program.Inst) > maxInstructions {
		return nil, errTooComplex
	}
	c := compiler{Pattern: &Pattern{multibyte: utf8.RuneSelf}, program: program, groups: tree.CapNames()}
	if err := c.findClasses(); err != nil {
		return nil, err
	}
	if err := c.findStates(); err != nil {
		return nil, err
	}
	return c.Pattern, nil
}

// checkTree refuses lookaheads of several characters.
func checkTree(tree *syntax.Regexp) error {
	if tree.Op == syntax.OpCapture {
		sub := tree.Sub[0]
		isClass := sub.Op == syntax.OpCharClass || sub.Op == syntax.OpAnyCharNotNL || sub.Op == syntax.OpAnyChar
		if !isClass && (sub.Op != syntax.OpLiteral || len(sub.Rune) > 1) {
			return errors.New("a lookahead of more than one character is not supported")
		}
	}
	for _, sub := range tree.Sub {
		if err := checkTree(sub); err != nil {
			return err
		}
	}
	return nil
}

// A compiler turns a program for a nondeterministic automaton into a Pattern,
// by the subset construction. The program's only groups are lookaheads.
type compiler struct {
	*Pattern
	program *syntax.Prog
	groups  []string
	reads   []uint64 // for each instruction, the set of classes that it accepts
}

func readsCharacter(inst *syntax.Inst) bool {
	return slices.Contains([]syntax.InstOp{syntax.InstRune, syntax.InstRune1, syntax.InstRuneAny, syntax.InstRuneAnyNotNL}, inst.Op)
}

// edges returns, in order, each character that some instruction may treat
// otherwise than the one before it.
func (c *compiler) edges() []rune {
	edges := []rune{0, utf8.RuneSelf}
	for _, inst := range c.program.Inst {
		if len(inst.Rune) == 1 { // a literal, perhaps in any case
			literal := inst.Rune[0]
			for r := unicode.SimpleFold(literal); r != literal; r = unicode.SimpleFold(r) {
				edges = append(edges, r, r+1)
			}
			edges = append(edges, literal, literal+1)
			continue
		}
		for bounds := range slices.Chunk(inst.Rune, 2) {
			edges = append(edges, bounds[0], bounds[1]+1)
		}
	}
	slices.Sort(edges)
	return slices.DeleteFunc(slices.Compact(edges), func(r rune) bool { return r > unicode.MaxRune })
}

// findClasses groups the characters by which instructions accept them.
func (c *compiler) findClasses() error {
	c.reads = make([]uint64, len(c.program.Inst))
	known := map[string]uint8{}
	accepts := make([]byte, len(c.program.Inst))
	for _, first := range c.edges() {
		clear(accepts)
		for pc := range c.program.Inst {
			if inst := &c.program.Inst[pc]; readsCharacter(inst) && inst.MatchRune(first) {
				accepts[pc] = 1
			}
		}
		class, ok := known[string(accepts)]
		if !ok {
			class = uint8(len(known) + 1)
			if class == maxClasses {
				return errTooComplex
			}
			known[string(accepts)] = class
			for pc, accepted := range accepts {
				c.reads[pc] |= uint64(accepted) << class
			}
		}
		c.intervals = append(c.intervals, interval{first, class})
	}
	c.classes = len(known) + 1

	c.ofPlane = make([]uint8, 1<<16)
	for i, in := range c.intervals {
		for r := in.first; r <= c.last(i) && int(r) < len(c.ofPlane); r++ {
			c.ofPlane[r] = in.class
		}
	}
	copy(c.ofByte[:utf8.RuneSelf], c.ofPlane)
	return nil
}

// last returns the last character of an interval.
func (p *Pattern) last(interval int) rune {
	if interval+1 == len(p.intervals) {
		return unicode.MaxRune
	}
	return p.intervals[interval+1].first - 1
}

func (p *Pattern) classOf(r rune) uint8 {
	i, found := slices.BinarySearchFunc(p.intervals, r, func(in interval, r rune) int { return int(in.first - r) })
	if !found {
		i--
	}
	return p.intervals[i].class
}

// findStates fills the table of moves. A state is a list of the instructions
// that threads have reached, in the order in which a backtracker would try them.
// It is kept as a string with one rune for each.
func (c *compiler) findStates() error {
	states := []string{dead: "", string(rune(c.program.Start))}
	numbers := map[string]int{states[0]: 0} // the start is never entered again
	for number := 0; number < len(states); number++ {
		for class := range c.classes {
			threads, matched := c.step(states[number], class)
			if matched && number == 1 {
				return errors.New("a pattern that can match the empty text is not supported")
			}
			next, ok := numbers[threads]
			if !ok {
				next = len(states)
				numbers[threads] = next
				states = append(states, threads)
			}
			entry := move(next*c.classes) << 1
			if matched {
				entry |= 1
			}
			c.next = append(c.next, entry)
		}
		if len(states) > maxStates {
			return errTooComplex
		}
	}
	return nil
}

// step moves a state's threads over one character. It reports whether one of
// them matches before that character, which ends all threads after it.
func (c *compiler) step(state string, class int) (next string, matched bool) {
	var threads []rune
	visited := make([]bool, len(c.program.Inst))
	accepts := func(pc uint32) bool { return c.reads[pc]>>class&1 != 0 }

	var follow func(pc uint32)
	follow = func(pc uint32) {
		if matched || visited[pc] {
			return
		}
		visited[pc] = true
		switch inst := &c.program.Inst[pc]; inst.Op {
		case syntax.InstMatch:
			matched = true
		case syntax.InstAlt, syntax.InstAltMatch:
			follow(inst.Out)
			follow(inst.Arg)
		case syntax.InstNop:
			follow(inst.Out)
		case syntax.InstCapture: // which is followed by one character and the group's end
			wanted := c.groups[inst.Arg/2] == aheadGroup
			if accepts(inst.Out) == wanted {
				groupEnd := c.program.Inst[inst.Out].Out
				follow(c.program.Inst[groupEnd].Out)
			}
		default:
			if accepts(pc) && !slices.Contains(threads, rune(inst.Out)) {
				threads = append(threads, rune(inst.Out))
			}
		}
	}
	for _, pc := range state {
		follow(uint32(pc))
	}
	return string(threads), matched
}

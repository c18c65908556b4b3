package fast

import "github.com/refinedweb-go/refinedweb/extract/internal/outline"

// A mass totals some lines.
type mass struct {
	size, good int64 // good is size, weighted by belief
	lines      int32
}

// certain is the belief in a line that is surely good.
const certain = 6 * unit

// belief turns a score into a weight from 0 to certain.
func belief(score int32) int64 { return int64(min(max(score+certain/2, 0), certain)) }

func (m mass) plus(o mass) mass  { return mass{m.size + o.size, m.good + o.good, m.lines + o.lines} }
func (m mass) minus(o mass) mass { return mass{m.size - o.size, m.good - o.good, m.lines - o.lines} }

// purity grades how much of m is good. Level 0 is an empty mass.
func (m mass) purity() int {
	if m.size == 0 {
		return 0
	}
	return 1 + level(percent(m.good, m.size), 5, 20, 40, 60, 75, 90)
}

func (j *Judge) span(from, to int) mass {
	return j.before[min(to, len(j.lines))].minus(j.before[max(from, 0)])
}

func (j *Judge) massOf(e int32) mass {
	source := &j.page.Elements[e]
	return j.span(int(source.First), int(source.First+source.Count))
}

// judgeByCompany plays a round after the first.
func (j *Judge) judgeByCompany(round int) {
	bestGroup, bestKin := j.weigh()
	body := j.findBody()
	whole := j.massOf(0)
	wealth := level(whole.good/certain, 400, 1200, 4000)
	lastGood, nextGood := -1000, 0
	for i := range j.lines {
		l := &j.lines[i]
		group := &j.elements[l.group]
		self := j.span(i, i+1)
		for nextGood <= i || nextGood < len(j.lines) && !j.isAnchor(nextGood) {
			nextGood++
		}
		toNext := nextGood - i + 1000*bit(nextGood == len(j.lines))
		verdict := level(percent(self.good, self.size), 10, 35, 65, 90)

		s := scorer{tally: l.own, line: i, trace: j.trace}
		s.add(lastVerdict, verdict)
		s.add(inBody, l.kind+numKinds*place(body, i))
		s.add(groupShare, level(percent(group.direct, bestGroup), 2, 8, 20, 50, 100)+6*level(percent(bestGroup, whole.good), 30, 60))
		s.add(groupPurity, l.kind+numKinds*j.massOf(l.group).minus(self).purity())
		s.add(outerPurity, j.massOf(group.outer).minus(j.massOf(l.group)).purity())
		s.add(branchDepth, min(group.depth, 4)+5*level(percent(bestGroup, whole.good), 30, 60))
		if group.depth > 0 {
			s.add(branchPurity, j.massOf(group.branch).purity())
		}
		s.add(kinShare, level(percent(j.kin[l.kin].good, bestKin), 2, 8, 20, 50, 100)+6*level(percent(bestKin, whole.good), 40, 70))
		s.add(kinPurity, j.kin[l.kin].minus(self).purity())
		s.add(previousLine, l.kind+numKinds*j.span(i-2, i).purity())
		s.add(nextLine, l.kind+numKinds*j.span(i+1, i+3).purity())
		s.add(goodBefore, l.kind+numKinds*level(percent(j.before[i].good, whole.good), 1, 4, 12))
		s.add(goodAfter, l.kind+numKinds*level(percent(whole.good-j.before[i+1].good, whole.good), 1, 4, 12, 30))
		s.add(gapAround, 5*level(i-lastGood, 2, 4, 12, 500)+level(toNext, 2, 4, 12, 500))
		s.add(pageWealth, 5*wealth+verdict)
		if j.isAnchor(i) {
			lastGood = i
		}
		l.score = s.tally[round]
	}
}

// isAnchor reports whether the last round took line i for good prose.
func (j *Judge) isAnchor(i int) bool {
	m := j.span(i, i+1)
	return j.lines[i].kind == longLine && 3*m.good > 2*m.size
}

// weigh totals the last round's verdicts, and returns the most good text that one group, and one kin, has.
func (j *Judge) weigh() (bestGroup, bestKin int64) {
	j.before = zeroed(j.before, len(j.lines)+1)
	clear(j.kin)
	for i := range j.elements {
		j.elements[i].direct = 0
	}
	for i := range j.lines {
		l, size := &j.lines[i], int64(j.page.Lines[i].Size)
		m := mass{size * certain, size * belief(l.score), 1}
		j.before[i+1] = j.before[i].plus(m)
		j.kin[l.kin] = j.kin[l.kin].plus(m)
		j.elements[l.group].direct += m.good
		bestGroup = max(bestGroup, j.elements[l.group].direct)
		bestKin = max(bestKin, j.kin[l.kin].good)
	}
	return bestGroup, bestKin
}

// findBody returns the element that best matches the good text: it holds most
// of it and little else. It also places each element on or off the trunk, the
// chain of elements that hold over half of the good text.
func (j *Judge) findBody() *outline.Element {
	whole := j.massOf(0)
	body, best := &j.page.Elements[0], int64(0)
	for i := range int32(len(j.elements)) {
		source, e, m := &j.page.Elements[i], &j.elements[i], j.massOf(i)
		if source.Count < 2 {
			continue
		}
		if match := 1000 * m.good / (m.size + 2*whole.good); match >= best {
			body, best = source, match
		}
		outer := &j.elements[e.outer]
		switch {
		case i == 0 || 2*m.good > whole.good:
			e.depth = 0
		case outer.depth == 0:
			e.depth, e.branch = 1, i
		default:
			e.depth, e.branch = outer.depth+1, outer.branch
		}
	}
	return body
}

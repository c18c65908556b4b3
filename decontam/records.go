package decontam

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/refinedweb-go/refinedweb"
)

// The usual names of an item's fields, in lower case. Of the question, passage
// and ID, the first that a record has is taken; of answers and choices, all.
var (
	questionFields = strings.Fields(`premise question questions question_stem question_text question_content problem problem_statement
		prompt ctx query goal sentence instruction input inputs turns q text content`)
	passageFields = strings.Fields(`passage context article story paragraph support flores_passage`)
	idFields      = strings.Fields(`id task_id question_id questionid qid query_id unique_id`)

	answerField = regexp.MustCompile(`^(?:(?:best|correct|final|gold|reference)[_ ])?(?:answers?|solutions?|targets?)$` +
		`|^(?:canonical_solution|answers_spans|code|output|response|completion|hypothesis)$`)
	choiceField = regexp.MustCompile(`^(?:choices|options|endings|candidates|mc[12]_targets|target_scores|[a-j]|op[a-e])$` +
		`|^(?:choice|option|ending|sol|answer|mc_answer|distractor|incorrect[_ ]answer)[_ ]?[0-9a-j]$`)
)

// A recordReader makes items of records.
type recordReader struct {
	named []string        // the caller's fields: the question's, then the answers'
	seen  map[string]bool // those of named that some record had
	roles map[string]role // by a field's name
}

// A role is what a field holds.
type role int

const (
	otherRole role = iota
	answerRole
	choiceRole
)

func newRecordReader(named []string) *recordReader {
	var names []string
	for _, name := range named { // "question=NAME" and "answer=NAME" say the role outright
		if question, ok := strings.CutPrefix(name, "question="); ok {
			names = slices.Insert(names, 0, question)
		} else {
			names = append(names, name[strings.IndexByte(name, '=')+1:])
		}
	}
	return &recordReader{named: names, seen: map[string]bool{}, roles: map[string]role{}}
}

// checkFieldsWereSeen catches a misspelt name, which would leave items to the usual fields.
func (r *recordReader) checkFieldsWereSeen() error {
	for _, name := range r.named {
		if !r.seen[name] {
			return fmt.Errorf("no benchmark has the field %q", name)
		}
	}
	return nil
}

// read hands the items of source to add. Neighbouring rows with one question
// and one answer each are one item: some sets have a row for each choice.
func (r *recordReader) read(ctx context.Context, source refinedweb.Source, add func(Item) error) error {
	var (
		pending []Item // at most one
		isRow   bool   // the pending item is made of rows with one answer
	)
	flush := func() error {
		if len(pending) == 0 {
			return nil
		}
		return add(pending[0])
	}
	take := func(record refinedweb.Document) error {
		items, err := r.itemsOfRecord(record)
		if err != nil {
			return err
		}
		for _, it := range items {
			if isRow && continues(pending[0], it) {
				pending[0].Answers = append(pending[0].Answers, it.Answers...)
				continue
			}
			if err := flush(); err != nil {
				return err
			}
			pending = append(pending[:0], it)
			isRow = len(it.Answers) == 1
		}
		return nil
	}
	var failure error // kept apart from the run's, which would blame the writing
	reader := refinedweb.Pipeline{Workers: 1, Bad: refinedweb.SinkFunc(func(bad refinedweb.Document) error {
		failure = fmt.Errorf("%s: %s", bad.Origin.File, bad.Fields.Text(refinedweb.RejectedErrorField))
		return failure
	})}
	_, err := reader.Run(ctx, source, refinedweb.SinkFunc(func(record refinedweb.Document) error {
		failure = take(record)
		return failure
	}))
	if err != nil {
		return cmp.Or(failure, err)
	}
	return flush()
}

// continues reports whether a row gives one more choice of the item before it.
func continues(it, row Item) bool {
	const mostChoices = 26
	return len(row.Answers) == 1 && len(it.Answers) < mostChoices && row.Question == it.Question && row.Passage == it.Passage
}

func (r *recordReader) itemsOfRecord(record refinedweb.Document) ([]Item, error) {
	fields := record.Fields
	if record.Text != "" { // a source of documents has moved a field there
		name := "text"
		if i := slices.IndexFunc(fields, refinedweb.Field.IsText); i >= 0 {
			name = fields[i].Name
		}
		fields.SetText(name, record.Text)
	}
	items := r.itemsOf(fields, "")
	if len(items) == 0 {
		var names []string
		for _, field := range fields[:min(len(fields), 20)] {
			names = append(names, field.Name)
		}
		return nil, fmt.Errorf("%s: none of the fields %.40q is known to hold a question; name it with --benchmark-fields (fields)", record.Origin, names)
	}
	for i := range items {
		if items[i].ID != "" {
			continue
		}
		items[i].ID = fmt.Sprintf("%s:%d", path.Base(record.Origin.File), record.Origin.Position)
		if len(items) > 1 {
			items[i].ID += "#" + strconv.Itoa(i+1)
		}
	}
	return items, nil
}

// itemsOf returns an item for each question of an object. An object without
// one is searched for objects that have, and passes its passage on to them.
func (r *recordReader) itemsOf(fields refinedweb.Fields, passage string) (items []Item) {
	if own, _ := firstOf(fields, passageFields); own != "" {
		passage = strings.Join(own.texts(), "\n")
	}
	questions, inner, ok := r.questions(fields)
	if !ok {
		for _, field := range fields {
			for _, v := range append(value(field.Value).elements(), value(field.Value)) {
				if members := v.members(); members != nil {
					items = append(items, r.itemsOf(members, passage)...)
				}
			}
		}
		return items
	}

	it := Item{Passage: passage, Answers: r.answers(slices.Concat(fields, inner))}
	if id, _ := firstOf(fields, idFields); id != "" {
		it.ID = strings.Clone(strings.Join(id.texts(), " "))
	}
	if len(questions) == 0 {
		return []Item{it} // which is counted as too short
	}
	for i, question := range questions {
		one := it
		one.Question = question
		if len(questions) > 1 && len(questions) == len(it.Answers) {
			one.Answers = it.Answers[i : i+1 : i+1]
		}
		items = append(items, one)
	}
	return items
}

// questions returns an object's questions, and whether it has a field for them.
// If that field is an object, inner are its other members, such as the choices.
func (r *recordReader) questions(fields refinedweb.Fields) (questions []string, inner refinedweb.Fields, ok bool) {
	if len(r.named) > 0 {
		if questions, ok := r.namedTexts(fields, r.named[0]); ok {
			return questions, nil, true
		}
	}
	question, ok := firstOf(fields, questionFields)
	if stem, isObject := firstOf(question.members(), []string{"stem", "text"}); isObject {
		return stem.texts(), question.members(), true
	}
	for _, element := range question.elements() {
		if _, isItem := firstOf(element.members(), []string{"question"}); isItem {
			return nil, nil, false
		}
	}
	return question.texts(), nil, ok
}

func (r *recordReader) namedTexts(fields refinedweb.Fields, name string) (texts []string, ok bool) {
	for _, v := range follow(fields, name) {
		texts = append(texts, v.texts()...)
		ok = true
		r.seen[name] = true
	}
	return texts, ok
}

// answers returns an object's answers and choices.
func (r *recordReader) answers(fields refinedweb.Fields) []string {
	var answers, choices []string
	for _, name := range r.named[min(len(r.named), 1):] {
		texts, _ := r.namedTexts(fields, name)
		if len(texts) > 1 {
			choices = append(choices, texts...)
		} else {
			answers = append(answers, texts...)
		}
	}
	for _, field := range fields {
		if slices.Contains(r.named, field.Name) {
			continue
		}
		switch r.roleOf(field.Name) {
		case answerRole:
			answers = append(answers, value(field.Value).texts()...)
		case choiceRole:
			choices = append(choices, choiceTexts(field)...)
		case otherRole:
		}
	}
	if len(choices) > 1 { // an answer of one character then only points at a choice
		answers = slices.DeleteFunc(answers, func(answer string) bool { return len(strings.Trim(answer, "() ")) <= 1 })
	}
	return append(choices, answers...)
}

func choiceTexts(field refinedweb.Field) (texts []string) {
	if field.Name != "target_scores" {
		return value(field.Value).texts()
	}
	for _, member := range value(field.Value).members() { // BIG-bench maps each choice to its score
		texts = append(texts, member.Name)
	}
	return texts
}

func (r *recordReader) roleOf(name string) role {
	known, ok := r.roles[name]
	if !ok {
		switch lower := strings.ToLower(name); {
		case answerField.MatchString(lower):
			known = answerRole
		case choiceField.MatchString(lower):
			known = choiceRole
		}
		r.roles[name] = known
	}
	return known
}

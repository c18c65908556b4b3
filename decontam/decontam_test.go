package decontam

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/refinedweb-go/refinedweb/internal/dev/testkit"
)

const (
	before = "The school's library opens at nine, and the reading room stays quiet until the afternoon. "
	after  = " Visitors may borrow up to six books, and must bring them back within three weeks."
)

func load(tb testing.TB, benchmarks ...Benchmark) *Index {
	tb.Helper()
	config := Default()
	config.Benchmarks = benchmarks
	index, err := config.Load(tb.Context())
	if err != nil {
		tb.Fatal(err)
	}
	return index
}

func found(index *Index, text string) (ids []string) {
	for _, match := range index.Find(text) {
		ids = append(ids, match.Item)
	}
	return ids
}

const quotation = "We, the keepers of the northern lighthouses, having watched over these waters for two centuries, " +
	"declare that no vessel shall be charged for the light that guides it, that the oil shall be paid for from the " +
	"common purse, and that every keeper shall have a boat, a garden and forty days of leave in the year. We ask " +
	"the council to weigh the wrecks of the last winter against the cost of the lamps, and to answer before the thaw."

var quiz = Benchmark{Name: "quiz", Items: []Item{
	{ID: "long", Question: "Marta's bakery sells 1,200 rolls a day at $0.40 each. On Sundays she bakes half as many and " +
		"doubles the price. How much does the bakery take in a whole week?", Answers: []string{"3360"}},
	{ID: "stock", Question: "Which of the following is true?", Answers: []string{
		"Glaciers carve valleys shaped like the letter U", "Rivers flow faster on the inside of a bend", "All of the above", "None of the above"}},
	{ID: "long stock", Question: "The author of the passage would most likely agree with which of the following statements?",
		Answers: []string{"Tariffs on wool ruined the weavers of Flanders", "Monasteries were the first banks"}},
	{ID: "short", Question: "What is the capital of Burkina Faso?", Answers: []string{"Ouagadougou"}},
	{ID: "number", Question: "How many moons orbit the planet Mars?", Answers: []string{"2"}},
	{ID: "tiny question", Question: "Basalt", Answers: []string{"forms when lava cools quickly at the surface", "is a sedimentary rock"}},
	{ID: "passage", Question: "did the ferry sail in winter", Answers: []string{"false"},
		Passage: "The ferry to Skomvær ran from May to September, when the sound was free of ice."},
	{ID: "inline", Question: "Which gas makes up most of the air on Venus?\n(A) nitrogen\n(B) carbon dioxide\n(C) argon", Answers: []string{"(B)"}},
	{ID: "quoting", Question: quotation + " Which group would most likely have opposed this petition?", Answers: []string{"taxpayers inland"}},
	{ID: "chinese", Question: "一列火车从甲站开往乙站，每小时行驶八十公里，三小时后到达。返回时每小时行驶六十公里，需要多少小时？", Answers: []string{"4"}},
	{ID: "chinese stock", Question: "下列说法正确的是____。", Answers: []string{"光在真空中的传播速度最快", "声音可以在真空中传播"}},
	{ID: "russian", Question: "У Пети было двенадцать яблок, он отдал сестре треть, а потом купил ещё пять. Сколько яблок у него стало?"},
	{ID: "korean", Question: "민수는 사과 열두 개를 가지고 있었는데 동생에게 네 개를 주었습니다. 남은 사과는 모두 몇 개입니까?"},
	{ID: "thai", Question: "ชาวนามีข้าวสารทั้งหมดสิบสองกระสอบ ขายให้พ่อค้าไปแล้วห้ากระสอบ ชาวนาจะเหลือข้าวสารอยู่กี่กระสอบ"},
	{ID: "arabic", Question: "اشترى أحمد خمسة كتب من المكتبة وكان ثمن الكتاب الواحد سبعة دنانير فكم دفع أحمد ثمنا للكتب كلها؟"},
	{ID: "tex", Question: `Let $\theta = \frac{\pi}{7}$. Find $\sqrt{\dfrac{\cos\theta \cdot \cos 2\theta}{\left(1 - \sin 3\theta\right)}} \times \frac{5}{12}$ as a decimal rounded to four places.`},
	{ID: "symbols", Question: "Solve (α × β) / √2 ≤ 3π/4 for α, if β = π/8.", Answers: []string{"6√2"}},
	{ID: "html", Question: `<p class="stem">Is 10<sup>3</sup>&nbsp;&lt;&nbsp;2<sup>10</sup> in <strong>every</strong> base? See https://maths.example/bases/large-powers</p>`, Answers: []string{"Not in base two"}},
	{ID: "too short", Question: "What is 2 + 2?", Answers: []string{"3", "4"}},
	{ID: "all stock", Question: "Which of the following statements is correct?", Answers: []string{"I only", "II only", "Both I and II"}},
}}

func TestFind(t *testing.T) {
	index := load(t, quiz)
	for _, c := range []struct{ want, text string }{
		{"long", quiz.Items[0].Question},
		{"long", "MARTAS BAKERY SELLS 1 200 ROLLS A DAY AT 0,40 EACH\n\non sundays she bakes half as many & doubles the price - how much does the bakery take in a whole week"},
		{"long", "Hanna's bakery sells 1,200 buns a day at $0.40 each. On Sundays she bakes half as many and doubles the price. How much does the shop take in a whole week?"},
		{"long", "Ｍａｒｔａ’ｓ bakery sells 1,200 rolls a day at $0.40 each. On Sun\u00addays she bakes half as many and dou-\nbles the price. How much does the bakery take in a whole week?"},
		{"", "Marta's bakery sells 1,200 rolls a day at $0.40 each, and is the oldest in town."},

		{"", "Which of the following is true?"},
		{"", "Which of the following is true? A. Whales are fish B. Bats are birds C. All of the above D. None of the above"},
		{"", "Glaciers carve valleys shaped like the letter U."},
		{"", "Which of the following is true?" + strings.Repeat(after, 8) + "Glaciers carve valleys shaped like the letter U."},
		{"stock", "Which of the following is true? Glaciers carve valleys shaped like the letter U."},
		{"stock", "7) which of the following is correct: (a) rivers flow faster on the inside of a bend (b) glaciers carve valleys shaped like the letter U"},
		{"", quiz.Items[2].Question + " A. Cats purr. B. Dogs bark."},
		{"long stock", quiz.Items[2].Question + " 1. Monasteries were the first banks."},

		{"", "What is the capital of Burkina Faso?"},
		{"", "What is the capital of Mali? Not Ouagadougou."},
		{"short", "What is the capital of Burkina Faso? It is Ouagadougou."},
		{"short", "Ouagadougou: what is the capital of Burkina Faso?"},
		{"", "2. How many moons orbit the planet Mars?"},
		{"", "How many moons orbit the planet Mars? Nobody knew until 1821."},
		{"number", "How many moons orbit the planet Mars? Answer: 2."},
		{"tiny question", "Basalt: A) is a sedimentary rock B) forms when lava cools quickly at the surface"},
		{"", "Obsidian forms when lava cools quickly at the surface."},
		{"", quiz.Items[6].Passage},
		{"passage", quiz.Items[6].Passage + " Did the ferry sail in winter?"},
		{"inline", "Which gas makes up most of the air on Venus? Carbon dioxide."},
		{"", quotation},
		{"quoting", quiz.Items[8].Question},

		{"chinese", "例3：一列火车从甲站开往乙站, 每小时行驶 八十 公里, 三小时后到达. 回来时每小时行驶六十公里, 需要多少小时?"},
		{"", "下列说法正确的是（ ）A．水在零度沸腾 B．铁比水轻"},
		{"chinese stock", "下列说法正确的是（ ）A．声音可以在真空中传播 B．光在真空中的传播速度最快"},
		{"russian", "У ВАСИ БЫЛО ДВЕНАДЦАТЬ ЯБЛОК — ОН ОТДАЛ СЕСТРЕ ТРЕТЬ А ПОТОМ КУПИЛ ЕЩЕ ПЯТЬ; СКОЛЬКО ЯБЛОК У НЕГО СТАЛО"},
		{"korean", "철수는 사과 열 두개를 가지고있었는데 동생에게 네개를 주었습니다 남은 사과는 모두 몇개입니까"},
		{"thai", strings.ReplaceAll(quiz.Items[13].Question, " ", "\u200b")},
		{"arabic", "اشْتَرَى احمد خَمْسَة كتب من المكتبة، وكان ثمن الكتاب الواحد سبعة دنانير. فكم دفع احمد ثمناً للكتب كلها"},
		{"tex", quiz.Items[15].Question},
		{"tex", "Let θ = π/7. Find √(cos θ · cos 2θ / (1 − sin 3θ)) × 5/12 as a decimal rounded to four places."},
		{"tex", strings.ToUpper(strings.ReplaceAll(quiz.Items[15].Question, `\`, ""))},
		{"symbols", `Solve $\frac{\alpha\times\beta}{\sqrt{2}} \le \frac{3\pi}{4}$ for $\alpha$, if $\beta=\frac{\pi}{8}$. $6\sqrt{2}$`},
		{"html", "Is 10^3 < 2^{10} in every base? See\nNot in base two"},
		{"", "What is 2 + 2? 3 or 4?"},
		{"", "Which of the following statements is correct? I only, II only, or both I and II?"},
	} {
		for _, text := range []string{c.text, before + c.text + after} {
			if got := strings.Join(found(index, text), ","); got != c.want {
				t.Errorf("%q holds %q, want %q", text, got, c.want)
			}
		}
	}
	if got := index.Benchmarks()[0]; got.Items != len(quiz.Items) || !slices.Equal(got.TooShort, []string{"too short", "all stock"}) {
		t.Errorf("summary: %+v", got)
	}
}

func TestMatchBoundsItsPassage(t *testing.T) {
	index := load(t, quiz)
	for _, passage := range []string{
		"What is the capital of Burkina Faso? It is Ouagadougou",
		strings.TrimSuffix(quiz.Items[9].Question, "？"),
		strings.TrimSuffix(quiz.Items[11].Question, "?"),
	} {
		text := strings.Repeat(before+"Ünïcödé ﬁ 文字 \xff ", 20) + passage + "?" + after
		matches := index.Find(text)
		if len(matches) != 1 || text[matches[0].Start:matches[0].End] != passage || matches[0].Score != 1 {
			t.Errorf("%q: %+v", passage, matches)
		}
	}
}

func TestQuestionThatManyItemsAskIsStock(t *testing.T) {
	const question = "Welche der folgenden Aussagen über den oben stehenden Text trifft am ehesten zu?"
	exam := Benchmark{Name: "exam"}
	for i := range 1000 {
		exam.Items = append(exam.Items, Item{Question: question, Answers: []string{fmt.Sprintf("Der Zug %d fährt nach Ulm", 7919*i)}})
	}
	index := load(t, exam)
	if got := found(index, question+" Keine."); got != nil {
		t.Errorf("the question alone is %d items", len(got))
	}
	if got := found(index, question+exam.Items[900].Answers[0]); !slices.Contains(got, "901") {
		t.Errorf("the question with an answer is %v", got)
	}
}

func TestItemOfATemplateIsFoundWithoutTheOthers(t *testing.T) {
	drill := Benchmark{Name: "drill"}
	for i := range 3000 {
		drill.Items = append(drill.Items, Item{Question: fmt.Sprintf(
			"A farmer has %d sheep and buys more at the market every spring. How many are in the flock after %d years have gone by?", i/50, i%50)})
	}
	index := load(t, drill)
	for i := 0; i < len(drill.Items); i += 37 {
		matches := index.Find(before + drill.Items[i].Question + after)
		if len(matches) != 1 || matches[0].Item != fmt.Sprint(i+1) {
			t.Errorf("item %d gives %d matches", i+1, len(matches))
		}
	}
}

func TestItemIsFoundAmongManyHits(t *testing.T) {
	half := quiz.Items[0].Question[:70]
	text := strings.Repeat(half+after, 20_000) + quiz.Items[0].Question + strings.Repeat(half+after, 100)
	if got := found(load(t, quiz), text); !slices.Equal(got, []string{"long"}) {
		t.Errorf("found %v", got)
	}
}

func TestFoldingAgreesWithEachCharacter(t *testing.T) {
	rng, fenced := rand.New(rand.NewPCG(4, 4)), testkit.Fenced(t, 300)
	for range 2000 {
		var text, want []byte
		for range rng.IntN(100) {
			r := rng.Int32N([]int32{0x80, 0x5000}[rng.IntN(20)/19])
			text = utf8.AppendRune(text, r)
			for f, i := foldingOf(r), 0; i < f.size(); i++ {
				want = append(want, byte(f>>(8*i)))
			}
		}
		if got := appendFolded(nil, string(text)); !bytes.Equal(got, want) {
			t.Fatalf("%q folds to %q, want %q", text, got, want)
		}
		room := fenced[len(fenced)-len(text):]
		if written, _ := foldASCII(room, string(text)); !bytes.HasPrefix(want, room[:written]) {
			t.Fatalf("%q starts to fold to %q", text, room[:written])
		}
		if written, _ := foldASCIIPortable(room, string(text)); !bytes.HasPrefix(want, room[:written]) {
			t.Fatalf("the portable code folds %q to %q", text, room[:written])
		}
	}
}

func TestFilterPassesEachAnchorAtEachOffset(t *testing.T) {
	const anchor = "sixteenletters16"
	f := newFilter(1)
	f.add([]byte(anchor))
	for offset := range 200 {
		letters := strings.Repeat("x", offset) + anchor + strings.Repeat("x", offset%7)
		if got := f.probe(nil, []byte(letters)); len(got) != 1 || int(got[0].offset) != offset {
			t.Errorf("at %d: %v", offset, got)
		}
	}
}

// plainAlign fills the whole table of distances.
func plainAlign(pattern, text []byte) alignment {
	row := make([]int, len(text)+1)
	for i, letter := range pattern {
		next := []int{i + 1}
		for j := range text {
			replace := row[j]
			if letter != text[j] {
				replace++
			}
			next = append(next, min(replace, row[j+1]+1, next[j]+1))
		}
		row = next
	}
	return alignment{slices.Min(row), slices.Index(row, slices.Min(row))}
}

func TestAlignAgreesWithTheWholeTable(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	letters := func(n int) (s []byte) {
		for range n {
			s = append(s, "ab\xff"[rng.IntN(3)])
		}
		return s
	}
	var a aligner
	for range 500 {
		pattern := letters(1 + rng.IntN(200))
		cut := rng.IntN(len(pattern))
		text := slices.Concat(letters(rng.IntN(50)), pattern[:cut], letters(rng.IntN(9)), pattern[cut+rng.IntN(len(pattern)-cut):])
		want := plainAlign(pattern, text)
		if got, ok := a.align(pattern, text, want.edits); !ok || got != want {
			t.Fatalf("%q in %q: got %v, want %v", pattern, text, got, want)
		}
		if _, ok := a.align(pattern, text, want.edits-1); ok {
			t.Fatalf("%q in %q: found under the limit", pattern, text)
		}
	}
}

func FuzzFind(f *testing.F) {
	for _, it := range quiz.Items {
		f.Add(it.Question, strings.Join(it.Answers, " "), before)
	}
	f.Fuzz(func(t *testing.T, question, answer, around string) {
		index := load(t, Benchmark{Name: "one", Items: []Item{{Question: question, Answers: []string{answer}}}})
		text := around + "\n" + question + "\n" + answer + "\n" + around
		for _, m := range index.Find(text) {
			if m.Start >= m.End || m.End > len(text) || m.Score < Default().Threshold || m.Score > 1 {
				t.Errorf("%+v", m)
			}
		}
	})
}

func TestAPassageWithoutLettersSupportsNothing(t *testing.T) {
	const question = "What is the capital of Burkina Faso?"
	for _, passage := range []string{" ", "-", "https://atlas.example/africa"} {
		index := load(t, Benchmark{Name: "quiz", Items: []Item{{Question: question, Answers: []string{"Ouagadougou"}, Passage: passage}}})
		for _, text := range []string{before + question + after, strings.TrimSuffix(question, "?") + strings.Repeat("o", 1000)} {
			if got := found(index, text); got != nil {
				t.Errorf("with the passage %q, the question alone is found in %.50q", passage, text)
			}
		}
	}
}

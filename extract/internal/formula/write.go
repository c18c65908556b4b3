package formula

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/refinedweb-go/refinedweb/extract/internal/ascii"
	"github.com/refinedweb-go/refinedweb/extract/internal/lex"
)

// tex writes e as TeX.
func (e *expr) tex() string {
	if e == nil {
		return ""
	}
	arg := func(i int) string { return e.arg(i).tex() }
	switch e.name {
	case "mi", "mn", "mo":
		return e.token()
	case "mtext", "ms":
		return textTeX(e.text)
	case "mspace":
		return spaceTeX(lex.Value(e.attrs, "width"))
	case "annotation", "annotation-xml", "mphantom", "none", "mprescripts":
		return ""
	case "semantics", "maction":
		return arg(0)
	case "mstyle":
		if command := variants[lex.Value(e.attrs, "mathvariant")]; command != "" {
			return command + "{" + joinExprs(e.args) + "}"
		}
	case "mfrac":
		if thickness := lex.Value(e.attrs, "linethickness"); thickness != "" && strings.Trim(thickness, "0.pxemt") == "" {
			return `\genfrac{}{}{0pt}{}{` + arg(0) + "}{" + arg(1) + "}"
		}
		return `\frac{` + arg(0) + "}{" + arg(1) + "}"
	case "msqrt":
		return `\sqrt{` + joinExprs(e.args) + "}"
	case "mroot":
		return `\sqrt[` + arg(1) + "]{" + arg(0) + "}"
	case "msub":
		return scripts(e.arg(0), arg(1), "")
	case "msup":
		return scripts(e.arg(0), "", arg(1))
	case "msubsup":
		return scripts(e.arg(0), arg(1), arg(2))
	case "munder":
		return stacked(e.arg(0), e.arg(1), nil)
	case "mover":
		return stacked(e.arg(0), nil, e.arg(1))
	case "munderover":
		return stacked(e.arg(0), e.arg(1), e.arg(2))
	case "mmultiscripts":
		return e.multiscripts()
	case "mfenced":
		return e.fenced()
	case "menclose":
		return e.enclosed()
	case "mtable":
		return e.table()
	case "mstack", "mlongdiv":
		rows := &expr{name: "mtable"}
		for _, row := range e.args {
			rows.args = append(rows.args, &expr{name: "mtr", args: []*expr{row}})
		}
		return rows.table()
	case "apply":
		return e.applied()
	case "cn":
		return e.number()
	case "infinity", "pi", "exponentiale", "imaginaryi", "emptyset":
		return constants[e.name]
	}
	return joinExprs(e.args)
}

func joinExprs(exprs []*expr) string {
	parts := make([]string, len(exprs))
	for i, e := range exprs {
		parts[i] = e.tex()
	}
	for i := 1; i < len(exprs); i++ {
		if exprs[i] != nil && strings.TrimSpace(exprs[i].text) == invisibleTimes && i+1 < len(parts) && startsWithDigit(parts[i+1]) {
			parts[i] = `\cdot` // or two numbers would join
		}
		if exprs[i] != nil && exprs[i].name == "mspace" && parts[i] == "" && i+1 < len(parts) && endsInDigit(parts[i-1]) && startsWithDigit(parts[i+1]) {
			parts[i] = `\,`
		}
		if inner := exprs[i].only(); inner != nil && (inner.name == "mtable" || inner.name == "mfrac") {
			absorbBrackets(parts[i-1 : min(i+2, len(parts))])
		}
	}
	return join(parts...)
}

const invisibleTimes = "\u2062"

func startsWithDigit(tex string) bool { return tex != "" && ascii.IsDigit(tex[0]) }
func endsInDigit(tex string) bool     { return tex != "" && ascii.IsDigit(tex[len(tex)-1]) }

// absorbBrackets rewrites an opening bracket, a table or stack, and any closing
// bracket as the one construct that TeX has for them.
func absorbBrackets(parts []string) {
	brackets := parts[0]
	if len(parts) > 2 {
		brackets += parts[2]
	}
	if rows, ok := strings.CutPrefix(parts[1], `\begin{matrix}`); ok && bracketedTables[brackets] != "" {
		name := bracketedTables[brackets]
		clear(parts)
		parts[1] = `\begin{` + name + "}" + strings.TrimSuffix(rows, "{matrix}") + "{" + name + "}"
	}
	if stack, ok := strings.CutPrefix(parts[1], `\genfrac{}{}{0pt}{}`); ok && brackets == "()" {
		clear(parts)
		parts[1] = `\binom` + stack
	}
}

var bracketedTables = map[string]string{"()": "pmatrix", "[]": "bmatrix", "||": "vmatrix", `\|\|`: "Vmatrix", `\{`: "cases"}

// join puts TeX side by side, with a space only where two parts would merge.
func join(parts ...string) string {
	var out strings.Builder
	previous := ""
	for _, part := range parts {
		if part == "" {
			continue
		}
		if ascii.IsLetter(part[0]) && endsInCommand(previous) {
			out.WriteByte(' ')
		}
		out.WriteString(part)
		previous = part
	}
	return out.String()
}

func endsInCommand(tex string) bool {
	i := len(tex)
	for i > 0 && ascii.IsLetter(tex[i-1]) {
		i--
	}
	return i > 0 && i < len(tex) && tex[i-1] == '\\'
}

func isOneCommand(tex string) bool {
	return strings.LastIndexByte(tex, '\\') == 0 && endsInCommand(tex)
}

// only returns the element that rows of one element wrap.
func (e *expr) only() *expr {
	for e != nil && len(e.args) == 1 && (e.name == "mrow" || e.name == "mstyle") {
		e = e.args[0]
	}
	return e
}

func scripts(base *expr, sub, sup string) string {
	tex := base.tex()
	inner := base.only()
	isAtom := inner != nil && isToken(inner.name) || utf8.RuneCountInString(tex) == 1 || isOneCommand(tex) ||
		strings.HasSuffix(tex, ")") || strings.HasSuffix(tex, "]")
	if tex == "" || !isAtom {
		tex = "{" + tex + "}"
	}
	return withScripts(tex, sub, sup)
}

func withScripts(tex, sub, sup string) string {
	if sub != "" {
		tex += "_{" + sub + "}"
	}
	if strings.Trim(sup, "'") == "" {
		return tex + sup
	}
	return tex + "^{" + sup + "}"
}

// stacked writes what stands under and over a base: accents, or limits.
func stacked(base, under, over *expr) string {
	tex := base.tex()
	if takesLimits(tex) {
		return withScripts(tex, under.tex(), over.tex())
	}
	if under != nil {
		tex = decorate(tex, under, underAccents, `\underset`)
	}
	if over != nil {
		tex = decorate(tex, over, overAccents, `\overset`)
	}
	return tex
}

func takesLimits(tex string) bool {
	name, isCommand := strings.CutPrefix(tex, `\`)
	switch name {
	case "sum", "prod", "coprod", "int", "iint", "iiint", "oint", "bigcup", "bigcap", "bigvee", "bigwedge", "bigoplus", "bigotimes":
		return isCommand
	}
	return isCommand && functions[name]
}

func decorate(base string, mark *expr, accents map[string]string, command string) string {
	if inner := mark.only(); inner != nil {
		if accent, ok := accents[strings.TrimSpace(inner.text)]; ok {
			return accent + "{" + base + "}"
		}
	}
	return command + "{" + mark.tex() + "}{" + base + "}"
}

// multiscripts writes a base with pairs of scripts after it and before it.
func (e *expr) multiscripts() string {
	if len(e.args) == 0 {
		return ""
	}
	pairs := func(args []*expr) string {
		var sub, sup []*expr
		for i, arg := range args {
			if i%2 == 0 {
				sub = append(sub, arg)
			} else {
				sup = append(sup, arg)
			}
		}
		return strings.TrimPrefix(scripts(nil, joinExprs(sub), joinExprs(sup)), "{}")
	}
	after := e.args[1:]
	before := ""
	if i := slices.IndexFunc(after, func(arg *expr) bool { return arg.name == "mprescripts" }); i >= 0 {
		before = "{}" + pairs(after[i+1:])
		after = after[:i]
	}
	return join(before, e.args[0].tex(), pairs(after))
}

func (e *expr) fenced() string {
	attribute := func(name, otherwise string) string {
		if _, ok := lex.Lookup(e.attrs, name); ok {
			return strings.Join(strings.Fields(lex.Value(e.attrs, name)), "")
		}
		return otherwise
	}
	separators := []rune(attribute("separators", ","))
	parts := []string{symbolsTeX(attribute("open", "("))}
	for i, arg := range e.args {
		if i > 0 && len(separators) > 0 {
			parts = append(parts, symbolsTeX(string(separators[min(i, len(separators))-1])))
		}
		parts = append(parts, arg.tex())
	}
	parts = append(parts, symbolsTeX(attribute("close", ")")))
	if inner := e.arg(0).only(); len(e.args) == 1 && inner != nil && (inner.name == "mtable" || inner.name == "mfrac") {
		absorbBrackets(parts)
	}
	return join(parts...)
}

func (e *expr) enclosed() string {
	content := joinExprs(e.args)
	switch notation := lex.Value(e.attrs, "notation"); {
	case strings.Contains(notation, "strike"):
		return `\cancel{` + content + "}"
	case notation == "top":
		return `\overline{` + content + "}"
	case notation == "bottom":
		return `\underline{` + content + "}"
	case notation == "radical":
		return `\sqrt{` + content + "}"
	case strings.Contains(notation, "box"):
		return `\boxed{` + content + "}"
	}
	return content
}

func (e *expr) table() string {
	var rows []string
	columns := 0
	for _, row := range e.args {
		cells := row.args
		label := ""
		if row.name == "mlabeledtr" && len(cells) > 0 {
			label = ` \qquad ` + cells[0].tex()
			cells = cells[1:]
		}
		texts := make([]string, len(cells))
		for i, cell := range cells {
			texts[i] = cell.tex()
		}
		columns = max(columns, len(cells))
		rows = append(rows, strings.Join(texts, " & ")+label)
	}
	if len(rows) == 1 && columns == 1 {
		return rows[0]
	}
	environment := "matrix"
	if strings.HasPrefix(lex.Value(e.attrs, "columnalign"), "right ") {
		environment = "aligned"
	}
	return `\begin{` + environment + "} " + strings.Join(rows, ` \\ `) + ` \end{` + environment + "}"
}

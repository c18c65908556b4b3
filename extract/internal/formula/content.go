package formula

import (
	"slices"
	"strings"

	"github.com/refinedweb-go/refinedweb/extract/internal/lex"
)

// Content MathML says what a formula means, and not how it is drawn: it applies
// operators to arguments. The common operators get their usual notation, and
// any other is written as a function.

// An infix is an operator that stands between its arguments.
type infix struct {
	tex     string
	binding int // the higher, the tighter
}

var infixes = map[string]infix{
	"implies": {`\Rightarrow`, 1}, "or": {`\lor`, 2}, "and": {`\land`, 3},
	"eq": {"=", 4}, "neq": {`\neq`, 4}, "lt": {"<", 4}, "gt": {">", 4}, "leq": {`\leq`, 4}, "geq": {`\geq`, 4},
	"approx": {`\approx`, 4}, "equivalent": {`\equiv`, 4}, "in": {`\in`, 4}, "subset": {`\subseteq`, 4}, "tendsto": {`\to`, 4},
	"plus": {"+", 5}, "minus": {"-", 5}, "union": {`\cup`, 5}, "intersect": {`\cap`, 6}, "times": {`\cdot`, 6},
}

// tightest is the binding of what never needs brackets.
const tightest = 8

var constants = map[string]string{"infinity": `\infty`, "pi": `\pi`, "exponentiale": "e", "imaginaryi": "i", "emptyset": `\emptyset`}

var largeOperators = map[string]string{"sum": `\sum`, "product": `\prod`, "int": `\int`}

// applied writes an <apply>.
func (e *expr) applied() string {
	operator := e.arg(0)
	if operator == nil {
		return ""
	}
	operands := e.args[1:]
	if op, ok := infixes[operator.name]; ok {
		return op.between(operands)
	}
	switch name := operator.name; {
	case name == "divide" && len(operands) == 2:
		return `\frac{` + operands[0].tex() + "}{" + operands[1].tex() + "}"
	case name == "power" && len(operands) == 2:
		return operands[0].operand(tightest) + "^{" + operands[1].tex() + "}"
	case name == "root" && len(operands) == 1:
		return `\sqrt{` + operands[0].tex() + "}"
	case name == "root" && len(operands) == 2:
		return `\sqrt[` + operands[0].tex() + "]{" + operands[1].tex() + "}"
	case name == "abs" && len(operands) == 1:
		return "|" + operands[0].tex() + "|"
	case name == "factorial" && len(operands) == 1:
		return operands[0].operand(tightest) + "!"
	case largeOperators[name] != "" && e.hasLimits():
		return e.ranged(largeOperators[name])
	}
	function := operator.tex()
	if function == "" {
		function = (&expr{name: "mi", text: operator.name}).tex()
	}
	arguments := make([]string, len(operands))
	for i, operand := range operands {
		arguments[i] = operand.tex()
	}
	return function + "(" + strings.Join(arguments, ",") + ")"
}

func (op infix) between(operands []*expr) string {
	if len(operands) == 1 {
		return join(op.tex, operands[0].operand(op.binding+1))
	}
	var parts []string
	for i, operand := range operands {
		if i == 0 {
			parts = append(parts, operand.operand(op.binding))
		} else {
			parts = append(parts, op.tex, operand.operand(op.binding+1))
		}
	}
	return join(parts...)
}

// operand writes e, in brackets if it binds less tightly than least.
func (e *expr) operand(least int) string {
	tex := e.tex()
	binding := tightest
	switch operator := e.arg(0); {
	case e.name == "apply" && operator != nil && infixes[operator.name].binding != 0:
		binding = infixes[operator.name].binding
	case e.name == "apply":
		binding = tightest - 1
	case strings.HasPrefix(tex, "-"):
		binding = infixes["minus"].binding
	}
	if binding < least {
		return "(" + tex + ")"
	}
	return tex
}

func (e *expr) hasLimits() bool {
	return len(e.args) == 5 && slices.EqualFunc(e.args[1:4], []string{"bvar", "lowlimit", "uplimit"}, func(arg *expr, name string) bool { return arg.name == name })
}

// ranged writes a sum, product or integral that has limits.
func (e *expr) ranged(sign string) string {
	variable, low, high := e.args[1].tex(), e.args[2].tex(), e.args[3].tex()
	body := e.args[4].operand(infixes["times"].binding)
	if sign == largeOperators["int"] {
		return sign + "_{" + low + "}^{" + high + "}" + body + `\,d` + variable
	}
	return sign + "_{" + variable + "=" + low + "}^{" + high + "}" + body
}

// number writes a <cn>, which may be two numbers with a <sep/> between them.
func (e *expr) number() string {
	if len(e.args) != 3 {
		return joinExprs(e.args)
	}
	first, second := e.args[0].tex(), e.args[2].tex()
	switch lex.Value(e.attrs, "type") {
	case "rational":
		return `\frac{` + first + "}{" + second + "}"
	case "e-notation":
		return first + `\times10^{` + second + "}"
	}
	return "(" + first + "," + second + ")"
}

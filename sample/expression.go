package sample

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"

	"github.com/expr-lang/expr"
	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/parser"
	"github.com/expr-lang/expr/types"
	"github.com/expr-lang/expr/vm"

	"github.com/refinedweb-go/refinedweb"
)

// An expression is a compiled program of the Expr language over a document's
// fields. Only the fields that it names are decoded.
type expression struct {
	program *vm.Program
	fields  []string // as paths, such as "signals.hashes"
	// optional holds those that the source gives a default with "??".
	optional []string
}

func compile(source string) (*expression, error) {
	tree, err := parser.Parse(source)
	if err != nil {
		return nil, err
	}
	ast.Walk(&tree.Node, visitor(joinPath))
	e := &expression{}
	e.fields, e.optional = fieldsOf(tree.Node)
	env := types.Map{}
	for _, path := range e.fields {
		env[path] = types.Any
	}
	e.program, err = expr.Compile(source,
		expr.Env(env), expr.Patch(visitor(joinPath)), expr.Patch(visitor(guardNulls)),
		expr.DisableBuiltin("now"), // the same input must give the same output
	)
	return e, err
}

type visitor func(*ast.Node)

func (v visitor) Visit(node *ast.Node) { v(node) }

// environment is Expr's name for all variables, as in $env["warc-date"].
const environment = "$env"

// joinPath turns a.b and a["b"] into one variable named "a.b".
func joinPath(node *ast.Node) {
	switch n := (*node).(type) {
	case *ast.ChainNode: // a?.b, once joined
		if variable, ok := n.Node.(*ast.IdentifierNode); ok {
			ast.Patch(node, variable)
		}
	case *ast.MemberNode:
		object, isVariable := n.Node.(*ast.IdentifierNode)
		name, isName := n.Property.(*ast.StringNode)
		switch {
		case !isVariable || !isName || n.Method:
		case object.Value == environment:
			ast.Patch(node, &ast.IdentifierNode{Value: name.Value})
		default:
			ast.Patch(node, &ast.IdentifierNode{Value: object.Value + "." + name.Value})
		}
	}
}

// fieldsOf lists the variables under a node, and those of them left of a "??".
func fieldsOf(root ast.Node) (fields, optional []string) {
	notFields := []string{environment}
	ast.Walk(&root, visitor(func(node *ast.Node) {
		switch n := (*node).(type) {
		case *ast.IdentifierNode:
			fields = append(fields, n.Value)
		case *ast.VariableDeclaratorNode:
			notFields = append(notFields, n.Name)
		case *ast.CallNode:
			notFields = append(notFields, n.Callee.String())
		case *ast.BinaryNode:
			if variable, ok := n.Left.(*ast.IdentifierNode); ok && n.Operator == "??" {
				optional = append(optional, variable.Value)
			}
		}
	}))
	slices.Sort(fields)
	fields = slices.DeleteFunc(slices.Compact(fields), func(name string) bool { return slices.Contains(notFields, name) })
	return fields, optional
}

// An evaluator runs an expression on one goroutine.
type evaluator struct {
	*expression
	machine vm.VM
	values  map[string]any
}

func (e *expression) newEvaluator() *evaluator {
	return &evaluator{expression: e, values: map[string]any{}}
}

// evaluate returns the expression's value for a document. It is nil if the
// expression cannot be worked out because a field is null or absent.
func (e *evaluator) evaluate(doc refinedweb.Document) (any, error) {
	hasNull := false
	for _, path := range e.fields {
		value, _ := fieldValue(doc, path)
		e.values[path] = value
		if value == nil && !slices.Contains(e.optional, path) {
			hasNull = true
		}
	}
	result, err := e.machine.Run(e.program, e.values)
	switch {
	case err == nil:
		return result, nil
	case hasNull:
		return nil, nil
	}
	return nil, &refinedweb.SettingsError{Err: err}
}

// mistake is the error for an expression that does not fit the documents.
func mistake(format string, args ...any) error {
	return &refinedweb.SettingsError{Err: fmt.Errorf(format, args...)}
}

// fieldValue decodes a field. The names text and url work for any document.
func fieldValue(doc refinedweb.Document, path string) (value any, found bool) {
	raw, found := doc.Fields.Lookup(path)
	switch {
	case !found && path == "url" && doc.URL != "":
		return doc.URL, true
	case !found && path != "text":
		return nil, false
	case raw == "":
		return doc.Text, true
	case raw[0] == '"':
		return refinedweb.Fields{{Value: raw}}.Text(""), true
	}
	if x, err := strconv.ParseFloat(raw, 64); err == nil {
		if x != float64(int64(x)) {
			return x, true
		}
		if n, err := strconv.Atoi(raw); err == nil { // exact beyond 2^53
			return n, true
		}
		return x, true
	}
	_ = json.Unmarshal([]byte(raw), &value) // malformed counts as null
	return value, true
}

package sample

import "github.com/expr-lang/expr/ast"

// guardNulls makes a test of a null false, where Expr would fail, so that the
// other tests of the expression still count: len(x) > 1 becomes
// x != nil && len(x) > 1, and !x becomes !(x != nil && x).
// It must see a node's children before the node.
func guardNulls(node *ast.Node) {
	switch n := (*node).(type) {
	case *ast.UnaryNode:
		if n.Operator == "!" || n.Operator == "not" {
			guard(&n.Node, n.Node)
		}
	case *ast.ConditionalNode:
		guard(&n.Cond, n.Cond)
	case *ast.BinaryNode:
		switch n.Operator {
		case "&&", "and", "||", "or":
			guard(&n.Left, n.Left)
			guard(&n.Right, n.Right)
		case "<", "<=", ">", ">=", "contains", "startsWith", "endsWith", "matches":
			guard(node, n.Left, n.Right)
		case "==", "!=", "in":
			for _, operand := range []ast.Node{n.Left, n.Right} {
				if _, takesNull := operand.(*ast.IdentifierNode); !takesNull {
					guard(node, operand)
				}
			}
		}
	}
}

// guard makes a test false if a variable that its operands need is null.
func guard(test *ast.Node, operands ...ast.Node) {
	for _, name := range needed(operands...) {
		present := &ast.BinaryNode{Operator: "!=", Left: &ast.IdentifierNode{Value: name}, Right: &ast.NilNode{}}
		ast.Patch(test, &ast.BinaryNode{Operator: "&&", Left: present, Right: *test})
	}
}

// needed lists the variables without which the nodes have no value.
func needed(nodes ...ast.Node) (names []string) {
	for _, node := range nodes {
		switch n := node.(type) {
		case *ast.IdentifierNode:
			names = append(names, n.Value)
		case *ast.MemberNode:
			names = append(names, needed(n.Node)...)
		case *ast.SliceNode:
			names = append(names, needed(n.Node)...)
		case *ast.BuiltinNode:
			if n.Name != "type" { // which is how to ask for a null
				names = append(names, needed(n.Arguments...)...)
			}
		case *ast.UnaryNode:
			names = append(names, needed(n.Node)...)
		case *ast.BinaryNode:
			switch n.Operator {
			case "+", "-", "*", "/", "%", "**", "^":
				names = append(names, needed(n.Left, n.Right)...)
			}
		}
	}
	return names
}

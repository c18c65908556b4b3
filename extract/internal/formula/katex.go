package formula

import (
	"bytes"
	"strings"

	"github.com/refinedweb-go/refinedweb/extract/internal/fragment"
	"github.com/refinedweb-go/refinedweb/extract/internal/lex"
)

// readKaTeX reads the HTML that KaTeX draws, for pages that leave out its
// MathML. Whatever is stacked, such as a fraction or a pair of scripts, is a
// "vlist" whose rows go from the bottom up.
func readKaTeX(tree fragment.Tree, depth int) *expr {
	if tree[0].IsText() || depth > deepest {
		return &expr{name: "mo", text: tree.Text()}
	}
	class := tree[0].Class()
	is := func(name string) bool { return hasKaTeXClass(class, name) }
	switch {
	case tree[0].Tag == lex.Svg:
		return nil
	case is("text"):
		return &expr{name: "mtext", text: tree.Text()}
	case is("mop") && tree.FindClass("vlist") == nil:
		return &expr{name: "mi", text: tree.Text()}
	case (is("mopen") || is("mclose")) && len(tree) > 1 && lex.HasToken(tree[1].Class(), "mult"):
		return &expr{name: "mo", text: tallBracket(tree, is("mopen"))}
	case is("mfrac"):
		rows := stackedRows(tree, depth)
		return &expr{name: "mfrac", args: []*expr{rows.last(), rows.first()}, attrs: fractionLine(rows)}
	case is("sqrt"):
		return readRoot(tree, depth)
	case is("op-limits"):
		return readLimits(stackedRows(tree, depth))
	case is("accent"):
		rows := stackedRows(tree, depth)
		mark := &expr{name: "mo", text: "→"} // which is drawn as a picture
		if len(rows) > 1 && rows.last().tex() != "" {
			mark.text = strings.Trim(rows[len(rows)-1].tree.Text(), " \u200b")
		}
		return &expr{name: "mover", args: []*expr{rows.first(), mark}}
	case is("overline"):
		return &expr{name: "mover", args: []*expr{stackedRows(tree, depth).first(), {name: "mo", text: "‾"}}}
	case is("underline"):
		return &expr{name: "munder", args: []*expr{stackedRows(tree, depth).last(), {name: "mo", text: "_"}}}
	case is("mtable"):
		return readColumns(tree, depth)
	}
	row := &expr{name: "mrow"}
	for child := range tree.Children() {
		if lex.HasToken(child[0].Class(), "msupsub") {
			row = &expr{name: "mrow", args: []*expr{readScripts(row, child, depth)}}
			depth++
		} else {
			row.args = append(row.args, readKaTeX(child, depth+1))
		}
	}
	for _, font := range []struct{ class, variant string }{{"mathbb", "double-struck"}, {"mathbf", "bold"}, {"mathcal", "script"}} {
		if is(font.class) && len(tree) == 2 {
			return &expr{name: "mi", text: tree.Text(), attrs: []byte("mathvariant=" + font.variant)}
		}
	}
	return row
}

// tallBracket returns the bracket that tree draws in pieces, or as a picture,
// which only its width tells apart.
func tallBracket(tree fragment.Tree, opens bool) string {
	var width string
	if picture := tree.FindTag(lex.Svg); picture != nil {
		width = lex.Value(picture[0].Data, "width")
	}
	opener, closer := "[", "]"
	switch pieces := tree.Text(); {
	case strings.ContainsAny(pieces, "⎧⎫"):
		opener, closer = "{", "}"
	case strings.ContainsAny(pieces, "⎛⎞"), width == "0.875em":
		opener, closer = "(", ")"
	case strings.Contains(pieces, "∥"), width == "0.556em":
		return "∥"
	case strings.Contains(pieces, "∣"), width == "0.333em":
		return "|"
	}
	if opens {
		return opener
	}
	return closer
}

// hasKaTeXClass allows for the prefix that later releases give to some classes.
func hasKaTeXClass(classes []byte, name string) bool {
	for class := range lex.Tokens(classes) {
		if string(bytes.TrimPrefix(class, []byte("katex-"))) == name {
			return true
		}
	}
	return false
}

type stackedRow struct {
	tree fragment.Tree
	expr *expr
}

type stack []stackedRow

func (s stack) first() *expr {
	if len(s) == 0 {
		return nil
	}
	return s[0].expr
}

// last returns the top row, unless that is the first.
func (s stack) last() *expr {
	if len(s) < 2 {
		return nil
	}
	return s[len(s)-1].expr
}

// stackedRows returns the rows of the first vlist in tree, from the bottom up.
func stackedRows(tree fragment.Tree, depth int) stack {
	var rows stack
	for row := range tree.FindClass("vlist").Children() {
		if !row[0].IsText() {
			rows = append(rows, stackedRow{row, readKaTeX(row, depth+1)})
		}
	}
	return rows
}

// fractionLine returns the attributes of a fraction. Its line is a row between
// the other two, which a binomial coefficient lacks.
func fractionLine(rows stack) []byte {
	if len(rows) == 2 && bytes.Contains(rows[0].tree[0].Data, []byte("top")) {
		return []byte("linethickness=0")
	}
	return nil
}

func readScripts(base *expr, scripts fragment.Tree, depth int) *expr {
	if depth > deepest {
		return base
	}
	rows := stackedRows(scripts, depth)
	if len(rows) > 1 {
		return &expr{name: "msubsup", args: []*expr{base, rows.first(), rows.last()}}
	}
	// A vlist that reaches below the baseline has a second table row.
	if table := scripts.FindClass("vlist-t"); table != nil && lex.HasToken(table[0].Class(), "vlist-t2") {
		return &expr{name: "msub", args: []*expr{base, rows.first()}}
	}
	return &expr{name: "msup", args: []*expr{base, rows.first()}}
}

func readRoot(tree fragment.Tree, depth int) *expr {
	root := &expr{name: "msqrt", args: []*expr{nil}}
	for child := range tree.Children() {
		switch {
		case child[0].IsText():
		case hasKaTeXClass(child[0].Class(), "root"):
			root.name = "mroot"
			root.args = append(root.args, stackedRows(child, depth).first())
		default:
			root.args[0] = stackedRows(child, depth).first()
		}
	}
	return root
}

// readLimits reads an operator with limits under or over it, in smaller type.
func readLimits(rows stack) *expr {
	if len(rows) == 3 {
		return &expr{name: "munderover", args: []*expr{rows[1].expr, rows.first(), rows.last()}}
	}
	if len(rows) > 0 {
		for part := range rows[0].tree.Children() {
			if lex.HasToken(part[0].Class(), "mtight") {
				return &expr{name: "munder", args: []*expr{rows.last(), rows.first()}}
			}
		}
	}
	return &expr{name: "mover", args: []*expr{rows.first(), rows.last()}}
}

// readColumns reads a table, which is drawn column by column, each from the top down.
func readColumns(tree fragment.Tree, depth int) *expr {
	table := &expr{name: "mtable"}
	for column := range tree.Children() {
		if !bytes.HasPrefix(column[0].Class(), []byte("col-align")) {
			continue
		}
		for i, cell := range stackedRows(column, depth) {
			if i == len(table.args) {
				table.args = append(table.args, &expr{name: "mtr"})
			}
			table.args[i].args = append(table.args[i].args, cell.expr)
		}
	}
	return table
}

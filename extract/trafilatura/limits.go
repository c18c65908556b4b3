package trafilatura

import (
	"bytes"
	"fmt"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/refinedweb-go/refinedweb/extract"
)

// Limits bound the library's time, which grows faster than the page does. They
// apply beside those of [extract.Config].
type Limits struct {
	Bytes int // of the page
	Nodes int // elements and attributes in its tree, an attribute counting a tenth

	// Work bounds the sum over all nodes of their size times their depth, since
	// the library reads a node again for each element around it. The size of
	// text is its bytes, and that of an element is 64.
	Work int
}

// DefaultLimits returns limits that keep a page to a few seconds. They are
// above what any of 1,400 public test pages needs.
func DefaultLimits() Limits { return Limits{Bytes: 8 << 20, Nodes: 40_000, Work: 40_000_000} }

func refuse(reason, format string, args ...any) error {
	return &extract.PageError{Reason: reason, Err: fmt.Errorf(format, args...)}
}

// parse returns the tree of a page that is within the limits.
func (l Limits) parse(page []byte) (*html.Node, error) {
	if len(page) > l.Bytes {
		return nil, refuse("page_too_large", "the page has %d bytes, and trafilatura takes %d", len(page), l.Bytes)
	}
	// The bound is loose, so it only keeps out what would exhaust memory.
	const slack = 25
	if treeBound(page) > slack*l.Nodes {
		return nil, refuse("too_many_nodes", "the page's tags could make over %d elements, and trafilatura takes %d", slack*l.Nodes, l.Nodes)
	}
	root, err := html.Parse(bytes.NewReader(page))
	if err != nil {
		return nil, refuse("too_deep", "%w", err) // the parser's only limit
	}
	var size treeSize
	size.add(root, 0)
	if nodes := size.elements + size.attributes/10; nodes > l.Nodes {
		return nil, refuse("too_many_nodes", "the page has %d nodes, and trafilatura takes %d", nodes, l.Nodes)
	}
	if size.work > int64(l.Work) {
		return nil, refuse("too_deep", "the page's size times its depth is %d, and trafilatura takes %d", size.work, l.Work)
	}
	return root, nil
}

type treeSize struct {
	elements, attributes int
	work                 int64
}

func (s *treeSize) add(node *html.Node, depth int64) {
	const elementSize = 64
	switch node.Type {
	case html.TextNode:
		s.work += depth * int64(len(node.Data))
	case html.ElementNode, html.CommentNode:
		s.elements++
		s.attributes += len(node.Attr)
		s.work += depth * elementSize
	}
	if node.DataAtom == atom.Script || node.DataAtom == atom.Style {
		return // the library drops them unread
	}
	for child := range node.ChildNodes() {
		s.add(child, depth+1)
	}
}

// treeBound returns at least how many elements parsing a page would make. That
// can be hundreds of times its tags: the HTML standard opens every unclosed
// <b> or <font> again in each later paragraph, up to three that are alike.
func treeBound(page []byte) (elements int) {
	type formatting struct{ open, kinds int }
	var (
		byTag    = map[atom.Atom]formatting{}
		seen     = map[string]bool{} // start tags, with their attributes
		reopened int
	)
	for tokens := html.NewTokenizer(bytes.NewReader(page)); ; {
		kind := tokens.Next()
		if kind == html.ErrorToken {
			return elements
		}
		if kind == html.TextToken {
			continue
		}
		elements += 1 + reopened
		name, _ := tokens.TagName()
		tag := atom.Lookup(name)
		if !isFormatting(tag) {
			continue
		}
		f := byTag[tag]
		reopened -= min(f.open, 3*f.kinds)
		if kind == html.EndTagToken {
			f.open = max(f.open-1, 0)
		} else {
			f.open++
			if !seen[string(tokens.Raw())] {
				seen[string(tokens.Raw())] = true
				f.kinds++
			}
		}
		reopened += min(f.open, 3*f.kinds)
		byTag[tag] = f
	}
}

func isFormatting(tag atom.Atom) bool {
	switch tag {
	case atom.B, atom.Big, atom.Code, atom.Em, atom.Font, atom.I, atom.S, atom.Small, atom.Strike, atom.Strong, atom.Tt, atom.U:
		return true
	}
	return false
}

package formula

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/refinedweb-go/refinedweb/extract/internal/ascii"
	"github.com/refinedweb-go/refinedweb/extract/internal/lex"
)

// token writes an identifier, a number or an operator.
func (e *expr) token() string {
	text := strings.TrimSpace(e.text)
	if functions[text] {
		return `\` + text
	}
	tex := symbolsTeX(text)
	if command, ok := variants[lex.Value(e.attrs, "mathvariant")]; ok && tex != "" {
		return command + "{" + tex + "}"
	}
	isWord := len(text) > 1 && !strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf || !ascii.IsLetter(byte(r)) })
	if isWord && e.name == "mi" {
		return `\mathrm{` + text + "}"
	}
	if lex.HasToken([]byte(lex.Value(e.attrs, "class")), "mjx-cal") {
		return `\mathcal{` + tex + "}"
	}
	return tex
}

// symbolsTeX writes each character of text as TeX names it, or as itself.
func symbolsTeX(text string) string {
	var parts []string
	for i, r := range text {
		if _, width := utf8.DecodeRuneInString(text[i:]); r == utf8.RuneError && width == 1 {
			parts = append(parts, text[i:i+1]) // undecodable, as the caller must see
		} else if !unicode.IsSpace(r) && !unicode.Is(unicode.Cf, r) {
			parts = append(parts, symbolTeX(r))
		}
	}
	return join(parts...)
}

func symbolTeX(r rune) string {
	if tex, ok := symbols[r]; ok {
		return tex
	}
	for _, alphabet := range alphabets {
		if r >= alphabet.first && r <= alphabet.last || strings.ContainsRune(alphabet.others, r) {
			plain := symbolsTeX(norm.NFKC.String(string(r)))
			if alphabet.command == "" {
				return plain
			}
			return alphabet.command + "{" + plain + "}"
		}
	}
	return string(r)
}

// alphabets are Unicode's mathematical letters. Each has a few that were given
// their codes earlier, elsewhere. The first that matches counts.
var alphabets = []struct {
	first, last     rune
	others, command string
}{
	{'𝐀', '𝐳', "", `\mathbf`},
	{'𝑨', '𝒛', "", `\boldsymbol`},
	{'𝒜', '𝓏', "ℬℰℱℋℐℒℳℛ", `\mathcal`},
	{'𝔄', '𝔷', "ℭℌℨ", `\mathfrak`},
	{'𝔸', '𝕫', "ℂℍℕℙℚℝℤ", `\mathbb`},
	{'𝐴', '𝑧', "ℎ", ""},
	{'𝛢', '𝜕', "", ""},
}

var variants = map[string]string{
	"bold": `\mathbf`, "bold-italic": `\boldsymbol`, "double-struck": `\mathbb`, "script": `\mathcal`,
	"fraktur": `\mathfrak`, "sans-serif": `\mathsf`, "monospace": `\mathtt`,
}

var textEscaper = strings.NewReplacer(
	`\`, `\textbackslash `, "{", `\{`, "}", `\}`, "$", `\$`, "%", `\%`, "#", `\#`, "&", `\&`, "_", `\_`, "\u00a0", " ", "\u200b", "")

func textTeX(text string) string {
	text = textEscaper.Replace(strings.Trim(text, " \t\r\n"))
	switch {
	case text == "":
		return ""
	case strings.TrimSpace(text) == "":
		return `\,`
	}
	return `\text{` + text + "}"
}

// spaceTeX keeps the wide spaces, which stand between a formula and its condition.
func spaceTeX(width string) string {
	if ems, err := strconv.ParseFloat(strings.TrimSuffix(width, "em"), 64); err == nil && ems >= 1 {
		return `\quad`
	}
	return ""
}

var overAccents = map[string]string{
	"^": `\hat`, "ˆ": `\hat`, "\u0302": `\hat`, "~": `\tilde`, "˜": `\tilde`, "\u0303": `\tilde`,
	"¯": `\bar`, "ˉ": `\bar`, "\u0304": `\bar`, "‾": `\overline`, "–": `\overline`, "―": `\overline`, "_": `\overline`, "\u0305": `\overline`,
	"→": `\vec`, "\u20d7": `\vec`, "˙": `\dot`, ".": `\dot`, "\u0307": `\dot`, "¨": `\ddot`, "\u0308": `\ddot`,
	"ˇ": `\check`, "˘": `\breve`, "⏞": `\overbrace`,
}

var underAccents = map[string]string{
	"_": `\underline`, "‾": `\underline`, "¯": `\underline`, "―": `\underline`, "\u0332": `\underline`, "⏟": `\underbrace`,
}

// functions are the names that TeX has a command for.
var functions = func() map[string]bool {
	names := map[string]bool{}
	for name := range strings.FieldsSeq(`arccos arcsin arctan arg cos cosh cot coth csc deg det dim exp gcd hom inf ker
		lg lim liminf limsup ln log max min Pr sec sin sinh sup tan tanh`) {
		names[name] = true
	}
	return names
}()

// symbols gives the TeX for a character. In the list, each character is
// followed by its TeX.
var symbols = func() map[rune]string {
	table := map[rune]string{}
	for entry := range strings.FieldsSeq(`
		α\alpha β\beta γ\gamma δ\delta ϵ\epsilon 𝜖\epsilon ε\varepsilon ζ\zeta η\eta θ\theta ϑ\vartheta 𝜗\vartheta ι\iota κ\kappa
		λ\lambda μ\mu µ\mu ν\nu ξ\xi π\pi ϖ\varpi ρ\rho ϱ\varrho 𝜚\varrho σ\sigma ς\varsigma τ\tau υ\upsilon ϕ\phi 𝜙\phi
		φ\varphi χ\chi ψ\psi ω\omega
		Γ\Gamma Δ\Delta Θ\Theta Λ\Lambda Ξ\Xi Π\Pi Σ\Sigma Υ\Upsilon Φ\Phi Ψ\Psi Ω\Omega
		∑\sum ∏\prod ∐\coprod ∫\int ∬\iint ∭\iiint ∮\oint ⋃\bigcup ⋂\bigcap ⋁\bigvee ⋀\bigwedge ⨁\bigoplus ⨂\bigotimes
		−- ∗* ′' ″'' ‴''' ∕/ ⁄/ ∶: ⅆd ⅇe ⅈi ±\pm ∓\mp ×\times ÷\div ⋅\cdot ·\cdot ∘\circ ∙\bullet ⋆\star ⊕\oplus ⊗\otimes ⊙\odot
		∪\cup ∩\cap ∖\setminus ∧\wedge ∨\vee ¬\neg †\dagger
		≤\leq ≥\geq ⩽\leqslant ⩾\geqslant ≠\neq ≈\approx ≡\equiv ∼\sim ≃\simeq ≅\cong ∝\propto ≪\ll ≫\gg ≺\prec ≻\succ ≔:=
		∈\in ∉\notin ∋\ni ⊂\subset ⊃\supset ⊆\subseteq ⊇\supseteq ∣\mid ∥\| ‖\| ⊥\perp ⊤\top ⊢\vdash ⊨\models
		→\to ←\leftarrow ↔\leftrightarrow ⇒\Rightarrow ⇐\Leftarrow ⇔\Leftrightarrow ↦\mapsto ↑\uparrow ↓\downarrow
		⟶\longrightarrow ⟵\longleftarrow ⟹\Longrightarrow ⟺\Longleftrightarrow ⇌\rightleftharpoons
		∞\infty ∂\partial ∇\nabla ∀\forall ∃\exists ∅\emptyset ℏ\hbar ℓ\ell ℜ\Re ℑ\Im ℵ\aleph ∠\angle △\triangle √\surd
		…\ldots ⋯\cdots ⋮\vdots ⋱\ddots ⟨\langle ⟩\rangle ⌊\lfloor ⌋\rfloor ⌈\lceil ⌉\rceil
		{\{ }\} $\$ %\% #\# &\& _\_ \\backslash ~\sim ^\wedge`) {
		r, width := utf8.DecodeRuneInString(entry)
		table[r] = entry[width:]
	}
	table['\u0338'] = `\not`
	table['\ue020'] = `\not` // in KaTeX's fonts
	return table
}()

// hasSymbolCommand reports whether text names a symbol or a function in TeX.
func hasSymbolCommand(text string) bool {
	for _, part := range strings.Split(text, `\`)[1:] {
		end := 0
		for end < len(part) && ascii.IsLetter(part[end]) {
			end++
		}
		if functions[part[:end]] || symbolCommands[`\`+part[:end]] {
			return true
		}
	}
	return false
}

var symbolCommands = func() map[string]bool {
	commands := map[string]bool{`\le`: true, `\ge`: true, `\ne`: true, `\rightarrow`: true, `\displaystyle`: true}
	for _, tex := range symbols {
		commands[tex] = true
	}
	return commands
}()

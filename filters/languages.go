package filters

import (
	"cmp"
	"strings"
)

// language is a row of the shipped settings.
type language struct {
	label       string
	wordLength  [2]float64 // range of the mean
	stopWords   string     // separated by spaces
	boilerplate string     // separated by commas
	endMarks    string     // besides those of English
	shortLine   int        // if not 30
	attached    bool       // stop words have no space around them
	noFullStop  bool       // sentences end in a space
}

func (l language) quality() QualityLanguage {
	return QualityLanguage{
		MinMeanWordLength: l.wordLength[0],
		MaxMeanWordLength: l.wordLength[1],
		StopWords:         strings.Fields(l.stopWords),
		StopWordsAnywhere: l.attached,
	}
}

func (l language) c4() C4Language {
	settings := C4Language{Boilerplate: strings.Split(l.boilerplate, ", ")}
	if !l.noFullStop {
		settings.EndMarks = `.?!"` + l.endMarks
	}
	return settings
}

func (l language) fineWeb() FineWebLanguage {
	settings := FineWebLanguage{ShortLineChars: cmp.Or(l.shortLine, 30)}
	if !l.noFullStop {
		settings.MinPunctuatedLines = 0.12
	}
	return settings
}

// shipped returns one filter's settings for each language.
func shipped[T any](settings func(language) T) map[string]T {
	byLabel := make(map[string]T, len(languages))
	for _, l := range languages {
		byLabel[l.label] = settings(l)
	}
	return byLabel
}

// languages has the papers' values for English, and ours for the rest. Those
// have more stop words than English, as few languages lean as hard on eight.
var languages = [...]language{
	{
		label: "en", wordLength: [2]float64{3, 10},
		stopWords:   "the be to of and that have with",
		boilerplate: "terms of use, privacy policy, cookie policy, uses cookies, use of cookies, use cookies",
	},
	{
		label: "ar", wordLength: [2]float64{3, 10}, endMarks: "؟»",
		stopWords:   "في من على إلى أن عن مع التي الذي هذا هذه ما لا أو كان هو",
		boilerplate: "شروط الاستخدام, سياسة الخصوصية, ملفات تعريف الارتباط",
	},
	{
		label: "bg", wordLength: [2]float64{3, 11}, endMarks: "“»",
		stopWords:   "и на в за да се от с е че не са по като",
		boilerplate: "условия за ползване, политика за поверителност, използва бисквитки",
	},
	{
		label: "bn", wordLength: [2]float64{3, 11}, endMarks: "।”",
		stopWords:   "এবং ও এই যে করে থেকে না হয় একটি জন্য তার এর করা হবে আর সঙ্গে করতে বা",
		boilerplate: "ব্যবহারের শর্তাবলী, গোপনীয়তা নীতি, কুকি ব্যবহার",
	},
	{
		label: "ca", wordLength: [2]float64{3, 10}, endMarks: "»”",
		stopWords:   "de la el i que a en els les per un una amb és del",
		boilerplate: "condicions d'ús, política de privacitat, política de galetes, utilitza galetes",
	},
	{
		label: "cs", wordLength: [2]float64{3, 11}, endMarks: "“",
		stopWords:   "a v se na je že s z o do to k ve pro jako ale",
		boilerplate: "podmínky použití, zásady ochrany osobních údajů, používá cookies, používá soubory cookie",
	},
	{
		label: "da", wordLength: [2]float64{3, 11}, endMarks: "”«",
		stopWords:   "og i at det en er til på af for med som den der",
		boilerplate: "brugsbetingelser, privatlivspolitik, cookiepolitik, bruger cookies",
	},
	{
		label: "de", wordLength: [2]float64{3, 13}, endMarks: "“«",
		stopWords:   "der die das und in zu den von mit ist für auf ein eine nicht sich",
		boilerplate: "nutzungsbedingungen, datenschutzerklärung, verwendet cookies, verwenden cookies",
	},
	{
		label: "el", wordLength: [2]float64{3, 11}, endMarks: ";»",
		stopWords:   "και το να η της του την με σε για που από τα είναι ο των",
		boilerplate: "όροι χρήσης, πολιτική απορρήτου, χρησιμοποιεί cookies",
	},
	{
		label: "es", wordLength: [2]float64{3, 10}, endMarks: "»”",
		stopWords:   "de la que el en y a los se del las un por con una para",
		boilerplate: "términos de uso, política de privacidad, política de cookies, utiliza cookies, utilizamos cookies",
	},
	{
		label: "fa", wordLength: [2]float64{2.5, 10}, endMarks: "؟»",
		stopWords:   "و در به از که این را با است برای آن یک تا بر",
		boilerplate: "شرایط استفاده, سیاست حفظ حریم خصوصی, از کوکی",
	},
	{
		label: "fi", wordLength: [2]float64{4, 15}, endMarks: "”",
		stopWords:   "ja on ei että se oli ovat tai kun mutta myös joka kuin hän sen ole voi jos niin tämä",
		boilerplate: "käyttöehdot, tietosuojaseloste, käyttää evästeitä, käytämme evästeitä",
	},
	{
		label: "fr", wordLength: [2]float64{3, 11}, endMarks: "»”",
		stopWords:   "de la le et les des à en un une du que est pour dans qui",
		boilerplate: "conditions d'utilisation, conditions d’utilisation, politique de confidentialité, utilise des cookies, utilisons des cookies",
	},
	{
		label: "he", wordLength: [2]float64{3, 10}, endMarks: "”",
		stopWords:   "של את על עם לא הוא זה כי גם או כל אם היא יותר אל בין היה יש",
		boilerplate: "תנאי שימוש, מדיניות פרטיות, משתמש בעוגיות",
	},
	{
		label: "hi", wordLength: [2]float64{2.5, 10}, endMarks: "।”",
		stopWords:   "के में है की और से का को पर हैं कि एक यह ने भी",
		boilerplate: "उपयोग की शर्तें, गोपनीयता नीति, कुकीज़ का उपयोग",
	},
	{
		label: "hu", wordLength: [2]float64{3, 13}, endMarks: "”",
		stopWords:   "a az és hogy nem is egy van meg de vagy csak ez mint már",
		boilerplate: "felhasználási feltételek, adatvédelmi tájékoztató, sütiket használ",
	},
	{
		label: "id", wordLength: [2]float64{3, 11}, endMarks: "”",
		stopWords:   "yang dan di dengan untuk dari ini itu dalam tidak pada ke adalah akan",
		boilerplate: "syarat penggunaan, kebijakan privasi, menggunakan cookie",
	},
	{
		label: "it", wordLength: [2]float64{3, 11}, endMarks: "»”",
		stopWords:   "di e il la che in a per un è del una con non le si",
		boilerplate: "termini di utilizzo, informativa sulla privacy, utilizza cookie, utilizza i cookie",
	},
	{
		label: "ja", wordLength: [2]float64{1.3, 6}, endMarks: "。？！」』", shortLine: 15, attached: true,
		stopWords:   "の に は を が と で した する ます",
		boilerplate: "利用規約, プライバシーポリシー, クッキーを使用, cookieを使用",
	},
	{
		label: "ko", wordLength: [2]float64{2, 8}, endMarks: "”", shortLine: 15, attached: true,
		stopWords:   "은 는 을 를 의 에 으로 하고 니다 있",
		boilerplate: "이용약관, 개인정보처리방침, 개인정보 처리방침, 쿠키를 사용",
	},
	{
		label: "nl", wordLength: [2]float64{3, 12}, endMarks: "”",
		stopWords:   "de het een van en in is dat op te voor met zijn niet",
		boilerplate: "gebruiksvoorwaarden, privacybeleid, cookiebeleid, gebruikt cookies, gebruik van cookies",
	},
	{
		label: "no", wordLength: [2]float64{3, 11}, endMarks: "»”",
		stopWords:   "og i det er på en til som å av for med at har",
		boilerplate: "bruksvilkår, personvernerklæring, bruker informasjonskapsler",
	},
	{
		label: "pl", wordLength: [2]float64{3, 12}, endMarks: "”",
		stopWords:   "i w na z się nie do to że jest o a jak po od przez",
		boilerplate: "warunki korzystania, polityka prywatności, polityką prywatności, plików cookie",
	},
	{
		label: "pt", wordLength: [2]float64{3, 10}, endMarks: "»”",
		stopWords:   "de a o que e do da em um para com uma os no não se",
		boilerplate: "termos de uso, política de privacidade, política de cookies, utiliza cookies, usa cookies",
	},
	{
		label: "ro", wordLength: [2]float64{3, 11}, endMarks: "”»",
		stopWords:   "de și şi în la a cu pe că un o din este pentru care nu",
		boilerplate: "termeni de utilizare, politica de confidențialitate, folosește cookie",
	},
	{
		label: "ru", wordLength: [2]float64{3, 12}, endMarks: "»",
		stopWords:   "и в не на что с по как а это к из для от о или",
		boilerplate: "условия использования, политика конфиденциальности, политикой конфиденциальности, файлы cookie",
	},
	{
		label: "sv", wordLength: [2]float64{3, 12}, endMarks: "”",
		stopWords:   "och i att det som en på är av för med till den har",
		boilerplate: "användarvillkor, integritetspolicy, använder cookies, använder kakor",
	},
	{
		label: "th", wordLength: [2]float64{2.5, 8}, attached: true, noFullStop: true,
		stopWords:   "ที่ และ ของ ใน การ เป็น ได้ มี ไม่ ให้ ว่า จะ",
		boilerplate: "ข้อกำหนดการใช้งาน, นโยบายความเป็นส่วนตัว, ใช้คุกกี้",
	},
	{
		label: "tr", wordLength: [2]float64{3, 13}, endMarks: "”",
		stopWords:   "ve bir bu da de için ile olarak çok daha en gibi olan ya veya her ama ise sonra kadar",
		boilerplate: "kullanım koşulları, gizlilik politikası, çerez politikası, çerezler kullan",
	},
	{
		label: "uk", wordLength: [2]float64{3, 12}, endMarks: "»",
		stopWords:   "і в у на не що з та до як це для за а від або",
		boilerplate: "умови використання, політика конфіденційності, файли cookie",
	},
	{
		label: "vi", wordLength: [2]float64{2.5, 8}, endMarks: "”",
		stopWords:   "và của là có các trong được một cho không với những để này",
		boilerplate: "điều khoản sử dụng, chính sách bảo mật, sử dụng cookie",
	},
	{
		label: "zh", wordLength: [2]float64{1.3, 6}, endMarks: "。？！”」』", shortLine: 10, attached: true,
		stopWords:   "的 了 是 在 和 有 不 为 為 这 這 与 與 也",
		boilerplate: "使用条款, 使用條款, 隐私政策, 隱私政策, 隱私權政策, 使用cookie, 使用 cookie",
	},
}

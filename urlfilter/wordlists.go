package urlfilter

import "strings"

// The paper's lists are unpublished, so these are ours. They aim at pornography
// and leave out the vocabulary of health, anatomy, identity and news reporting.

func defaultWords(list string) []string { return strings.Fields(list) }

// Strict words are site names and compounds that no ordinary word holds.
const strictWords = `
xvideos xnxx xhamster pornhub youporn youjizz spankbang spankwire brazzers
bangbros naughtyamerica chaturbate stripchat bongacams myfreecams camsoda
adultfriendfinder eporner tnaflix keezmovies porntrex hqporner literotica
nhentai hentaihaven fapello thumbzilla clips4sale imagefap rule34xxx groupsex
hardcoresex amateursex milfsex hentaisex livesexcam sexcams sexwebcam
sexvideos sexmovies sexpics sexchat freeporn porntube pornvideo pornmovie
pornpics pornclip porngallery porncomic pornstar pornofilm pornovideo
videoporno filmporno hdporn teenporn milfporn amateurporn analporn
hardcoreporn hentaiporn cartoonporn incestporn bestporn xxxvideo xxxmovie
xxxtube xxxporn xxxpics xxxsex xxxcams freexxx blowjob titjob cumshot
deepthroating bukkake cocksuck cuntlick pussylick pussyfuck assfuck titfuck
facefuck throatfuck bigtits hugetits bigboobs wetpussy shavedpussy hairypussy
nudecams nudegirls nakedgirls nudeteens camwhore escortgirl
`

// Hard words stand alone mostly in the URLs of pornography. Compounds that plain
// words can form, as in "red-tube-top", are here rather than among the strict.
const hardWords = `
porn porno pornos porns porny pornz pornsite pornsites pornografia xxx orgy
orgies milf milfs gilfs dilf hentai futanari ahegao lolicon shotacon paizuri
nakadashi ecchi eroge oppai yiff fapping fappening bdsm femdom findom maledom
lezdom cfnm cmnf ballbusting facesitting tribbing fisting rimjob rimjobs
anilingus assjob boobjob tugjob tugjobs blowbang creampie creampies creampied
cums cumslut cumsluts cumdump cumload cumswap cumpilation cumtribute jizz
jizzed gokkun gloryhole gloryholes cuckolding cuckquean hotwife hotwives
wifeswapping shemale shemales tgirls dickgirl dickgirls upskirts downblouse
cameltoe nipslip pantyjob titties titty tiddies bigass bigcock bigcocks
bigdick monstercock blackcock cocksucker pussies cunts twats slutty sluts
slutwife whores fucks fucked fucker fuckers fuckbook fuckbuddy fuckfest
fucktoy buttfuck analsex analfuck assfucked buttplug buttplugs dildos dildoing
strapon fleshlight jerkoff jerkingoff wanking wankers masturbates camgirl
camgirls camboy camboys camsex sexcam livesex cybersex phonesex sextape
sextapes sexvid sexvids sexvideo sexfilm sexfilms sexclips sexstories sexdoll
sexdolls sexgames sexgame sexshow sexparty sexdate sexkontakte teensex hotsex
freesex desisex adultvideo adultvideos adultcams nudevideo nudepics pawg bbws
thots onlyfap redtube handjob footjob gangbang manyvids realitykings
livejasmin drtuber extremetube sextube txxx javhd ficken gefickt fickt fotze
fotzen titten pornofilme sexfilme sexgeschichten salope salopes partouze
branlette baisee pornographique follando follada folladas mamadas tetonas
culonas putas buceta bucetas putaria siririca pompino pompini scopata scopate
neuken geneukt sletjes bokep ngentot memek sikis sikiş chudai ruchanie порно
порнуха ебля минет хентай 色情 成人影片 エロ動画 アダルト動画 야동
`

// Soft words have ordinary uses, and seldom two at once. A word has no second
// form here, or "webcams/beach-webcam" would count twice.
const softWords = `
sex sexy sexo sexe sesso seks webcam escort dick cock pussy cunt tits boobs
ass arse booty anal cum fuck fucking horny slut whore nude naked topless
erotic erotik erotique erotico fetish kinky bondage spanking stripper
striptease threesome foursome swingers voyeur upskirt incest dildo vibrator
orgasm squirting deepthroat pissing cuckold busty babes bimbo hooker
hookup naughty nsfw uncensored hardcore panties pantyhose stepmom stepsister
bbw nympho raunchy sultry lewd smut xrated playmate centerfold
onlyfans nackt geile desnudas nuas coquine
`

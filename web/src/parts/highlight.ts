// Colours source text by its tokens. It knows no grammar, so a mistake costs a colour and never a character.
import { h } from "./dom";

export type Token = readonly [text: string, kind?: string];

interface Language {
    files: RegExp;
    comments: string;
    strings: string;
    keywords: string;
    anyCase?: boolean;
}

const QUOTED = String.raw`"(?:[^"\\\n]|\\.)*"`;
const APOSTROPHES = String.raw`'(?:[^'\\\n]|\\.)*'`;
const CHARACTER = String.raw`'(?:[^'\\\n]|\\\w+|\\.)'`;
const SLASHES = String.raw`//.*|/\*[^]*?(?:\*/|$)`;
const COMMON = "break const continue do else false for if return struct true while";

const LANGUAGES: Language[] = [
    {
        files: /\.jl$|^REPL\[|^In\[/,
        comments: "#=[^]*?(?:=#|$)|#.*",
        strings: `"""[^]*?"""|${QUOTED}|${CHARACTER}`,
        keywords: `${COMMON} abstract begin catch elseif end export finally function global import in isa let local macro
            module mutable nothing quote try using where`,
    },
    {
        files: /\.(f|for|f\d\d)$/i,
        comments: "!.*",
        strings: `${QUOTED}|${APOSTROPHES}`,
        keywords: `allocatable allocate call case character contains cycle deallocate dimension do else end exit function if
            implicit integer intent interface logical module none parameter print program pure real result return
            select subroutine then type use while write`,
        anyCase: true,
    },
    {
        files: /\.rs$/,
        comments: SLASHES,
        strings: `${QUOTED}|${CHARACTER}`,
        keywords: `${COMMON} as async await dyn enum fn impl in let loop match mod move mut pub ref self static trait type
            unsafe use where`,
    },
    {
        files: /\.py$/,
        comments: "#.*",
        strings: `"""[^]*?"""|${QUOTED}|${APOSTROPHES}`,
        keywords: `and as break class continue def elif else except False for from if import in is lambda None not or pass
            raise return True try while with yield`,
    },
    {
        files: /./,
        comments: SLASHES,
        strings: `${QUOTED}|${APOSTROPHES}`,
        keywords: `${COMMON} auto bool case catch char class constexpr default delete double enum extern float function goto
            inline int let long namespace new nullptr operator private public short signed size_t sizeof static switch
            template this throw try typedef typename union unsigned using virtual void volatile`,
    },
];

/** The tokens of each line. */
export function tokenise(file: string, lines: readonly string[]): Token[][] {
    const {
        comments = "",
        strings = "",
        keywords = "",
        anyCase,
    } = LANGUAGES.find(({ files }) => files.test(file)) ?? {};
    const known = new Set(keywords.split(/\s+/));
    const word = String.raw`[@#]?[\p{L}_][\p{L}\p{N}_]*(?:!(?!=))?`;
    const pattern = new RegExp(String.raw`(${comments})|(${strings})|(\d\w*(?:\.\d\w*)?)|(${word})`, "gu");
    const text = lines.join("\n");
    const tokens: Token[][] = [[]];
    let at = 0;
    const add = (end: number, kind?: string) => {
        for (const [index, piece] of text.slice(at, end).split("\n").entries()) {
            if (index) tokens.push([]);
            if (piece) tokens.at(-1)?.push([piece, kind]);
        }
        at = end;
    };
    for (const { 0: all, 1: comment, 2: string, 3: number, index } of text.matchAll(pattern)) {
        const end = index + all.length;
        const isKeyword = known.has(anyCase ? all.toLowerCase() : all) || /^[@#]/.test(all);
        const kind = comment
            ? "comment"
            : string
              ? "string"
              : number
                ? "number"
                : isKeyword
                  ? "keyword"
                  : text[end] === "(" && "call";
        if (!kind) continue;
        add(index);
        add(end, kind);
    }
    add(text.length);
    return tokens;
}

export function drawTokens(tokens: readonly Token[]): HTMLElement {
    const code = h("code");
    for (const [text, kind] of tokens) code.append(kind ? h("span", { class: kind }, text) : text);
    return code;
}

export function drawLine(file: string | null, text: string): HTMLElement {
    return drawTokens(tokenise(file ?? "", [text])[0] ?? []);
}

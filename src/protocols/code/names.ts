import type { Language } from "./syntax.js";

const words = (text: string): ReadonlySet<string> => new Set(text.split(/\s+/));

/** Through these, code can run a text, or reach a tool without naming it. */
const REFLECTIVE: Readonly<Record<Language, Record<"global" | "member", RegExp>>> = {
  javascript: {
    global: /^(?:eval|Function|globalThis|self|window|global|arguments|Reflect|Proxy|WebAssembly|ShadowRealm)$/,
    member: /^(?:constructor|prototype|__\w+__|[gs]etPrototypeOf|definePropert(?:y|ies)|getOwnPropertyDescriptors?)$/,
  },
  python: {
    global:
      /^(?:eval|exec|compile|globals|locals|vars|[sd]e[tl]attr|__(?!name__)\w+__|builtins|importlib|inspect|gc|ctypes|runpy|marshal|sys\.(?:modules|_getframe)|operator\.(?:attrgetter|methodcaller))(?:\.|$)/,
    member: /^(?:__(?!(?:name|doc|init|version)__)\w+__|(?:f|gi|cr|tb)_(?:globals|locals|builtins|back|frame))$/,
  },
};

export function isReflective(name: string, place: "global" | "member", language: Language): boolean {
  return REFLECTIVE[language][place].test(name);
}

const PYTHON_BUILT_INS = words(
  `print len range enumerate zip sorted reversed list tuple set frozenset dict str repr format int float bool bytes sum
  min max abs round pow divmod any all map filter next iter isinstance issubclass type getattr hasattr callable ord chr
  hex bin object super __name__`,
);
const PYTHON_MODULES = words(
  `re json math datetime time calendar collections itertools functools statistics random string textwrap unicodedata
  decimal fractions typing dataclasses enum copy pprint base64 hashlib html shlex queue stat`,
);

/** Globals and modules that touch nothing outside the program. */
const SELF_CONTAINED: Readonly<Record<Language, ReadonlySet<string>>> = {
  javascript: words(
    `text image audio generatedImage notify store load exit yield_control ALL_TOOLS console setTimeout clearTimeout
    JSON Promise Object Array String Number Boolean BigInt Symbol Math Date RegExp Map Set Error TypeError RangeError Intl
    URL URLSearchParams TextEncoder TextDecoder Uint8Array NaN Infinity parseInt parseFloat isNaN isFinite atob btoa
    encodeURIComponent encodeURI decodeURIComponent decodeURI structuredClone`,
  ),
  python: new Set([...PYTHON_BUILT_INS, ...PYTHON_MODULES]),
};

export function isSelfContained(path: string, language: Language): boolean {
  const [root = ""] = path.split(".", 1);
  return (
    SELF_CONTAINED[language].has(root) || /^urllib\.parse\b|^[A-Z]\w*Error$|^Exception$|^StopIteration$/.test(path)
  );
}

/** Whether Python has a name without an import. */
export function isBuiltIn(name: string): boolean {
  return name === "open" || PYTHON_BUILT_INS.has(name) || isReflective(name, "global", "python");
}

const OTHER_BUILT_INS = words(
  `input slice ascii oct complex id hash dir help exit quit bytearray memoryview property staticmethod classmethod
  breakpoint aiter anext`,
);

/** Whether a Python function that the code never defined can only be one that the app supplies. */
export function isSupplied(name: string): boolean {
  return !isBuiltIn(name) && !OTHER_BUILT_INS.has(name) && !isSelfContained(name, "python") && !/^[A-Z]/.test(name);
}

/** Whether a function neither keeps nor changes what it is given, and gives none of it back as it is. */
export function onlyReads(path: string): boolean {
  return /^(?:re|collections\.Counter|math|datetime|time|calendar|textwrap|unicodedata|decimal|base64|hashlib|html|json|Math|Date|URL|RegExp|JSON|format|type|bytes|chr|atob|btoa|decodeURI\w*|clearTimeout|exit|yield_control)(?:\.|$)/.test(
    path,
  );
}

/** Every word of some code that could be a name, in its strings too. */
export function namesIn(code: string): string[] {
  return [...new Set(code.normalize("NFKC").match(/[\p{L}\p{N}_$]+/gu))];
}

/** Whether code that cannot be parsed has a word through which it could reach a tool. */
export function mayReach(code: string, language: Language, isTool: (name: string) => boolean): boolean {
  const reaches = (name: string): boolean =>
    isTool(name) || isReflective(name, "global", language) || isReflective(name, "member", language);
  return namesIn(code).some(reaches) || (language === "javascript" && /\\u|\bthis\b|\]\s*\(/.test(code));
}

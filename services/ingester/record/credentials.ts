import { REDACTED } from '../../kube/index.js';

const NAME =
  '(?:(?<!by|com)pass(?:word|wd|phrase)?|pwd|secret|token|(?:api|access|account|private|secret|user)[-_]?key|credentials?)';
const QUOTED = String.raw`"(?:[^"\\]|\\.)*"|\\"(?:[^\\]|\\[^"])*\\"|'[^']*'`;
/** A comma, a semicolon or an ampersand ends a value only where another name follows: a password may hold one. */
const VALUE = String.raw`(?:${QUOTED}|["']?(?:(?![,;&] ?[\w.-]{1,64}(?: \w{1,16})?=)[^\s"'])+)`;

/** Each finds a credential, after what its first group keeps. All take time in proportion to the text. */
const IN_ANY_TEXT: readonly RegExp[] = [
  // Neither a port nor an image's digest.
  /(:\/\/)(?:[^\s/:"]{0,256}:(?!\d{1,5}\/)[^\s"]{1,512}?|[^\s/"]{1,512})(?=@(?!sha\d+:)[^\s/@]{1,256}(?:[\s/]|$))/g,
  /(\w:)[^\s:@]{1,256}(?=@(?:tcp|unix)\()/g,
  /(hooks\.slack\.com\/[a-z]+\/|discord(?:app)?\.com\/api\/webhooks\/)[\w/-]+/g,
  /([?&](?:key|code|auth|sig|[\w-]{0,16}signature)=)[^\s&"']+/gi,
  new RegExp(`(${NAME}(?:=| = ))(?!=)${VALUE}`, 'gi'),
  new RegExp(String.raw`(${NAME}\\?": ?\\?")(?:[^"\\]|\\[^"])+`, 'gi'),
  // As Python, Go and YAML print one. Without quotes, or after "secret" or "token", it is more often prose.
  /((?:pass(?:word|wd|phrase)'?|(?:api|access|secret)[-_]?key'?|(?:secret|token)'): ?\\?["'])(?:[^"'\\]|\\[^"'])+/gi,
  new RegExp(String.raw`((?:^|\s)--[\w-]{0,32}${NAME} )(?!-)${VALUE}`, 'gi'),
  /(\bauthorization(?:\\?["']?[:=] ?\[?\\?["']?| ["'])(?:bearer|basic|token) )[\w.~+/=-]+/gi,
];
const MAY_HOLD_ONE = /[=@"']|--|hooks|uthorization/;

/** How the kubelet and the runtimes quote a probe's, a hook's or a container's command when it fails. */
const QUOTED_COMMAND = /\b((?:command|command timed out:|exec:) \\?")(?:[^"\\]|\\.)*"?/g;
const BRACKETED_COMMAND = /\b((?:hook|command) \(?\[).*?(\]\)? (?:for|failed)|$)/gs;
const SINGLE_QUOTED_COMMAND = /\b(command ').*?(' exited|$)/gs;
/** The API server quotes a value that it refuses, and a deployer its patch: in Go's notation or in JSON. */
const QUOTED_OBJECT = /Invalid value: |(?:Spec|Container)\{|"(?:apiVersion|spec)\\*":|patch:/;
const LITERALS_OF_OBJECT = /\b((?:env|args|command|(?:string|binary)?data)\\*"?: ?)(?:[[{]|map\[)(.*)/is;
/** Such as ": field is immutable". */
const VERDICT_ON_OBJECT = /[}\]]"?(: [\w ,.'`-]+)$/;
/** Command lines and errors set or quote a variable, whose name need not say that it is a credential. */
const ASSIGNMENT = new RegExp(
  String.raw`(\b[A-Z][A-Z0-9_]{2,63}=|(?:--(?:from-literal|env|set(?:-string)?)[= ]|environment variable \\?")[\w.-]{1,128}=)${VALUE}`,
  'g',
);

/** Without the credentials in URLs and in forms such as `password=`. */
export function withoutCredentials(text: string): string {
  if (!MAY_HOLD_ONE.test(text)) return text;
  return IN_ANY_TEXT.reduce((left, pattern) => left.replace(pattern, `$1${REDACTED}`), text);
}

export function withoutAssignments(text: string): string {
  return text.includes('=') ? text.replace(ASSIGNMENT, `$1${REDACTED}`) : text;
}

/** From its first literal on: it may be cut short, or escaped several times over, so its brackets cannot be paired. */
function withoutQuotedObject(message: string): string {
  if (!QUOTED_OBJECT.test(message)) return message;
  return message.replace(
    LITERALS_OF_OBJECT,
    (_all, field: string, rest: string) => `${field}${REDACTED}${VERDICT_ON_OBJECT.exec(rest)?.[1] ?? ''}`,
  );
}

/** A message without the literals of a spec that it quotes. */
export function withoutQuotedLiterals(message: string): string {
  return withoutAssignments(withoutQuotedObject(message))
    .replace(QUOTED_COMMAND, `$1${REDACTED}"`)
    .replace(BRACKETED_COMMAND, '$1redacted$2')
    .replace(SINGLE_QUOTED_COMMAND, `$1${REDACTED}$2`);
}

const CREDENTIAL_NAME = new RegExp(`${NAME}$`, 'i');
const YAML_KEY = /^[ \t-]*([\w.-]+): +\S/gm;

export function namesCredential(name: string): boolean {
  // An annotation that ends in "secret" names a Secret.
  return CREDENTIAL_NAME.test(name) && !/(?<!client[-_]?)secret$/i.test(name);
}

/** For a setting. In a message, `token: expired` is prose. */
export function setsCredentialInYaml(text: string): boolean {
  return text.includes(': ') && [...text.matchAll(YAML_KEY)].some(([, key = '']) => namesCredential(key));
}

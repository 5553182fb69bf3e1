import { createCipheriv, createDecipheriv, createHash, createHmac, hash, hkdfSync, randomBytes } from "node:crypto";
import { InputError } from "../errors.js";

const MIN_SECRET_LENGTH = 32;
const CIPHER = "aes-256-gcm";
const VERSION = 1;
// A record is: version (1 byte), salt (16), authentication tag (16), ciphertext.
const SALT_END = 17;
const TAG_END = 33;
/** 132 bits. */
const TAG_LENGTH = 22;

/** Hides keys and values under one or more secrets. The first writes, and all read. */
export interface Keyring {
  /** The key's name under each secret. All lie in one Cluster slot, so one command can reach them all. */
  names(key: string): string[];
  /** The same for the disk, which has no slots. They cost less to make. */
  tags(key: string): string[];
  /** Under the first secret. */
  digest(text: string): string;
  seal(key: string, value: unknown): Buffer;
  /** Nothing for a record that was altered, moved, sealed under another secret or written in an unknown format. */
  open(key: string, record: Buffer): unknown;
}

function derive(secret: string | Buffer, salt: string | Buffer, purpose: string, length: number): Buffer {
  return Buffer.from(hkdfSync("sha256", secret, salt, `firebreak store ${purpose}`, length));
}

/** Each record has a key of its own, so GCM's limit on messages under one key is never near. */
function keyAndNonce(secret: string, salt: Buffer): [Buffer, Buffer] {
  const material = derive(secret, salt, `record ${VERSION}`, 44);
  return [material.subarray(0, 32), material.subarray(32)];
}

function decrypt(secret: string, key: string, record: Buffer): unknown {
  try {
    const decipher = createDecipheriv(CIPHER, ...keyAndNonce(secret, record.subarray(1, SALT_END)), {
      authTagLength: TAG_END - SALT_END,
    });
    decipher.setAAD(Buffer.from(key)).setAuthTag(record.subarray(SALT_END, TAG_END));
    return JSON.parse(Buffer.concat([decipher.update(record.subarray(TAG_END)), decipher.final()]).toString());
  } catch {
    return undefined;
  }
}

function secretsIn(list: string): [string, ...string[]] {
  const remedy = "Make one with `openssl rand -hex 32`, and give the same one to every replica.";
  const [first, ...rest] = list
    .split(",")
    .map((secret) => secret.trim())
    .filter(Boolean);
  if (!first) throw new InputError(`--redis needs FIREBREAK_SECRET, which encrypts the records. ${remedy}`);
  const short = [first, ...rest].findIndex((secret) => secret.length < MIN_SECRET_LENGTH);
  if (short < 0) return [first, ...rest];
  const which = rest.length > 0 ? `secret ${short + 1} of the comma-separated list` : "the secret";
  throw new InputError(`FIREBREAK_SECRET: ${which} is shorter than ${MIN_SECRET_LENGTH} characters. ${remedy}`);
}

/** `list` is FIREBREAK_SECRET: secrets with commas between them. */
export function createKeyring(list: string): Keyring {
  const secrets = secretsIn(list);
  const namingKeys = secrets.map((secret) => derive(secret, "", "name", 32));
  const digestKey = derive(secrets[0], "", "digest", 32);
  const tagKeys = secrets.map((secret) => derive(secret, "", "tag", 32).toString("hex"));
  return {
    tags: (key) => tagKeys.map((by) => hash("sha256", by + key, "base64url").slice(0, TAG_LENGTH)),
    digest: (text) => createHmac("sha256", digestKey).update(text).digest("hex"),
    names(key) {
      // The slot must outlive any secret. One byte spreads the load, and is too little to confirm a guessed key.
      const slot = createHash("sha256").update(key).digest("hex").slice(0, 2);
      return namingKeys.map((by) => `firebreak:{${slot}}:${createHmac("sha256", by).update(key).digest("base64url")}`);
    },
    seal(key, value) {
      const salt = randomBytes(SALT_END - 1);
      const cipher = createCipheriv(CIPHER, ...keyAndNonce(secrets[0], salt)).setAAD(Buffer.from(key));
      const body = [cipher.update(JSON.stringify(value)), cipher.final()];
      return Buffer.concat([Buffer.of(VERSION), salt, cipher.getAuthTag(), ...body]);
    },
    open(key, record) {
      if (record[0] !== VERSION) return undefined;
      return secrets.map((secret) => decrypt(secret, key, record)).find((value) => value !== undefined);
    },
  };
}

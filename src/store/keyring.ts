import { createCipheriv, createDecipheriv, createHash, createHmac, hash, hkdfSync, randomBytes } from "node:crypto";
import { LRUCache } from "lru-cache";
import { InputError } from "../errors.js";

const MIN_SECRET_LENGTH = 32;
const CIPHER = "aes-256-gcm";
const VERSION = 1;
const DISK_VERSION = 2;
const KEYED_VERSION = 3;
// A record is: version (1 byte), salt (16), authentication tag (16), ciphertext. On disk a count (4) follows the tag.
const SALT_END = 17;
const TAG_END = 33;
const COUNT_END = 37;
/** So many records on disk share a salt, and so a key. Their counts keep their nonces apart. */
const RECORDS_A_SALT = 65_536;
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
  /** Deriving a key costs more than the rest of a write, so here many records share one. */
  sealForDisk(key: string, value: unknown): Buffer;
  /** Under its key too, which is never written down. So the secret alone does not open it. */
  sealUnderKey(key: string, value: unknown): Buffer;
  /** Nothing for a record that was altered, moved, sealed under another secret or written in an unknown format. */
  open(key: string, record: Buffer): unknown;
}

function derive(secret: string | Buffer, salt: string | Buffer, purpose: string, length: number): Buffer {
  return Buffer.from(hkdfSync("sha256", secret, salt, `firebreak store ${purpose}`, length));
}

/** A key and a nonce. Each salt gives new ones, so GCM's limit on messages under one key is never near. */
function materialOf(secret: string, salt: Buffer, version: number): Buffer {
  return derive(secret, salt, `record ${version}`, 44);
}

function keyAndNonce(material: Buffer, count: Buffer): [Buffer, Buffer] {
  return [material.subarray(0, 32), Buffer.concat([material.subarray(32, 44 - count.length), count])];
}

function encrypt(head: Buffer, material: Buffer, count: Buffer, key: string, value: unknown): Buffer {
  const cipher = createCipheriv(CIPHER, ...keyAndNonce(material, count)).setAAD(Buffer.from(key));
  const body = [cipher.update(JSON.stringify(value)), cipher.final()];
  return Buffer.concat([head, cipher.getAuthTag(), count, ...body]);
}

function decrypt(material: () => Buffer, key: string, record: Buffer): unknown {
  const start = record[0] === DISK_VERSION ? COUNT_END : TAG_END;
  try {
    const decipher = createDecipheriv(CIPHER, ...keyAndNonce(material(), record.subarray(TAG_END, start)), {
      authTagLength: TAG_END - SALT_END,
    });
    decipher.setAAD(Buffer.from(key)).setAuthTag(record.subarray(SALT_END, TAG_END));
    return JSON.parse(Buffer.concat([decipher.update(record.subarray(start)), decipher.final()]).toString());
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
  const newHead = (version: number): Buffer => Buffer.concat([Buffer.of(version), randomBytes(SALT_END - 1)]);
  let [sealed, diskHead] = [0, newHead(DISK_VERSION)];
  const materials = new LRUCache<string, Buffer>({ max: 256 });

  function materialFor(secret: number, record: Buffer): Buffer {
    const id = secret + record.toString("latin1", 0, SALT_END);
    const material =
      materials.get(id) ?? materialOf(secrets[secret] ?? "", record.subarray(1, SALT_END), record[0] ?? 0);
    materials.set(id, material);
    return material;
  }

  function keyedMaterial(secret: number, key: string, record: Buffer): Buffer {
    return materialOf(`${secrets[secret]},${key}`, record.subarray(1, SALT_END), KEYED_VERSION);
  }

  return {
    tags: (key) => tagKeys.map((by) => hash("sha256", by + key, "base64url").slice(0, TAG_LENGTH)),
    digest: (text) => createHmac("sha256", digestKey).update(text).digest("hex"),
    names(key) {
      // The slot must outlive any secret. One byte spreads the load, and is too little to confirm a guessed key.
      const slot = createHash("sha256").update(key).digest("hex").slice(0, 2);
      return namingKeys.map((by) => `firebreak:{${slot}}:${createHmac("sha256", by).update(key).digest("base64url")}`);
    },
    seal(key, value) {
      const head = newHead(VERSION);
      return encrypt(head, materialOf(secrets[0], head.subarray(1), VERSION), Buffer.alloc(0), key, value);
    },
    sealForDisk(key, value) {
      if (sealed % RECORDS_A_SALT === 0) diskHead = newHead(DISK_VERSION);
      const count = Buffer.allocUnsafe(COUNT_END - TAG_END);
      count.writeUInt32BE(sealed++ % RECORDS_A_SALT);
      return encrypt(diskHead, materialFor(0, diskHead), count, key, value);
    },
    sealUnderKey(key, value) {
      const head = newHead(KEYED_VERSION);
      return encrypt(head, keyedMaterial(0, key, head), Buffer.alloc(0), key, value);
    },
    open(key, record) {
      const [version = 0] = record;
      if (![VERSION, DISK_VERSION, KEYED_VERSION].includes(version)) return undefined;
      for (const at of secrets.keys()) {
        const material = (): Buffer =>
          version === KEYED_VERSION ? keyedMaterial(at, key, record) : materialFor(at, record);
        const value = decrypt(material, key, record);
        if (value !== undefined) return value;
      }
      return undefined;
    },
  };
}

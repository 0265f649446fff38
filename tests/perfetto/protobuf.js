// Just enough of the protobuf wire format to talk to Perfetto's trace processor.
'use strict';

/** @typedef {Map<number, Array<bigint | Buffer>>} Message Each field's values, by its number. */

/**
 * @param {number} value
 * @returns {Buffer}
 */
function varint(value) {
    const bytes = [];
    for (; value >= 128; value = Math.floor(value / 128)) {
        bytes.push(128 + (value % 128));
    }
    return Buffer.from([...bytes, value]);
}

/**
 * @param {number} number
 * @param {number | Buffer} value
 * @returns {Buffer}
 */
function encodeField(number, value) {
    return typeof value === 'number'
        ? Buffer.concat([varint(number * 8), varint(value)])
        : Buffer.concat([varint(number * 8 + 2), varint(value.length), value]);
}

class Reader {
    /** @param {Buffer} bytes */
    constructor(bytes) {
        this.bytes = bytes;
        this.at = 0;
    }

    /** @returns {bigint} */
    varint() {
        let value = 0n;
        for (let shift = 0n; ; shift += 7n) {
            const byte = this.bytes.readUInt8(this.at++);
            value |= BigInt(byte & 127) << shift;
            if (byte < 128) {
                return BigInt.asIntN(64, value);
            }
        }
    }

    /**
     * @param {number} size
     * @returns {Buffer}
     */
    take(size) {
        this.at += size;
        return this.bytes.subarray(this.at - size, this.at);
    }
}

/**
 * @param {Buffer} bytes
 * @returns {Message}
 */
function decode(bytes) {
    /** @type {Message} */
    const message = new Map();
    const reader = new Reader(bytes);
    while (reader.at < bytes.length) {
        const tag = Number(reader.varint());
        const type = tag & 7;
        if (type !== 0 && type !== 2) {
            throw new Error(`unexpected protobuf wire type ${type}`);
        }
        const values = message.get(tag >> 3) ?? [];
        values.push(type === 0 ? reader.varint() : reader.take(Number(reader.varint())));
        message.set(tag >> 3, values);
    }
    return message;
}

/**
 * The values of a field that holds bytes, text or messages.
 * @param {Message} message
 * @param {number} number
 * @returns {Buffer[]}
 */
function buffersOf(message, number) {
    return /** @type {Buffer[]} */ (message.get(number) ?? []);
}

module.exports = { Reader, buffersOf, decode, encodeField };

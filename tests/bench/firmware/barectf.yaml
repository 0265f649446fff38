%YAML 1.2
--- !<tag:barectf.org,2020/3/config>
# barectf at its cheapest: an 8-bit event type and a 32-bit time.
trace:
  type:
    $include: [stdint.yaml]
    native-byte-order: little-endian
    clock-types:
      counter:
        $c-type: uint32_t
    data-stream-types:
      default:
        $is-default: true
        $default-clock-type-name: counter
        $features:
          event-record:
            type-id-field-type: uint8
            timestamp-field-type: uint32
        event-record-types:
          start:
            payload-field-type: {class: struct, members: [{id: uint32}]}
          end:
            payload-field-type: {class: struct, members: [{id: uint32}]}

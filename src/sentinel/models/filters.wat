;; The fast model's arithmetic. Sums are whole numbers, so every machine gets the same result.
;; `npm run filters` builds models/filters.wasm from this file. Places and lengths are in bytes.
(module
  (import "model" "memory" (memory 1))

  ;; Writes each filter's sum over `length` bytes of 16-bit inputs to `out`.
  ;; The weights come in `blocks` of 16 filters. A block has, for each two inputs, the two weights of each filter.
  (func (export "sums")
    (param $input i32) (param $length i32) (param $weights i32) (param $blocks i32) (param $out i32)
    (local $at i32) (local $x v128) (local $a v128) (local $b v128) (local $c v128) (local $d v128)
    (loop $each_block
      (local.set $a (local.tee $b (local.tee $c (local.tee $d (v128.const i32x4 0 0 0 0)))))
      (local.set $at (i32.const 0))
      (loop $each_pair
        (local.set $x (v128.load32_splat (i32.add (local.get $input) (local.get $at))))
        (local.set $a (i32x4.add (local.get $a) (i32x4.dot_i16x8_s (local.get $x) (v128.load offset=0 (local.get $weights)))))
        (local.set $b (i32x4.add (local.get $b) (i32x4.dot_i16x8_s (local.get $x) (v128.load offset=16 (local.get $weights)))))
        (local.set $c (i32x4.add (local.get $c) (i32x4.dot_i16x8_s (local.get $x) (v128.load offset=32 (local.get $weights)))))
        (local.set $d (i32x4.add (local.get $d) (i32x4.dot_i16x8_s (local.get $x) (v128.load offset=48 (local.get $weights)))))
        (local.set $weights (i32.add (local.get $weights) (i32.const 64)))
        (br_if $each_pair (i32.lt_u (local.tee $at (i32.add (local.get $at) (i32.const 4))) (local.get $length))))
      (v128.store offset=0 (local.get $out) (local.get $a))
      (v128.store offset=16 (local.get $out) (local.get $b))
      (v128.store offset=32 (local.get $out) (local.get $c))
      (v128.store offset=48 (local.get $out) (local.get $d))
      (local.set $out (i32.add (local.get $out) (i32.const 64)))
      (br_if $each_block (local.tee $blocks (i32.sub (local.get $blocks) (i32.const 1))))))

  ;; Turns `length` bytes of sums into the next layer's inputs, at the memory's start: scaled, shifted by `bias`, cut
  ;; to whole numbers, and kept between 0 and `most`.
  (func (export "activate") (param $sums i32) (param $length i32) (param $scale f32) (param $bias i32) (param $most i32)
    (local $at i32) (local $x v128)
    (loop $each_four
      (local.set $x
        (i32x4.min_s (i32x4.splat (local.get $most))
          (i32x4.trunc_sat_f32x4_s
            (f32x4.add (v128.load (i32.add (local.get $bias) (local.get $at)))
              (f32x4.mul (f32x4.splat (local.get $scale))
                (f32x4.convert_i32x4_s (v128.load (i32.add (local.get $sums) (local.get $at)))))))))
      (v128.store64_lane 0 (i32.shr_u (local.get $at) (i32.const 1)) (i16x8.narrow_i32x4_u (local.get $x) (local.get $x)))
      (br_if $each_four (i32.lt_u (local.tee $at (i32.add (local.get $at) (i32.const 16))) (local.get $length)))))

  ;; Writes each filter's greatest sum over `windows` runs of three tokens to `out`. `list` has the place of each token's
  ;; sums: `length` bytes for when it is the first of a window, then for the second and for the third.
  (func (export "greatest") (param $list i32) (param $windows i32) (param $length i32) (param $out i32)
    (local $at i32) (local $first i32) (local $second i32) (local $third i32)
    (memory.fill (local.get $out) (i32.const 0x80) (local.get $length))
    (loop $each_window
      (local.set $first (i32.load (local.get $list)))
      (local.set $second (i32.add (i32.load offset=4 (local.get $list)) (local.get $length)))
      (local.set $third (i32.add (i32.load offset=8 (local.get $list)) (i32.shl (local.get $length) (i32.const 1))))
      (local.set $at (i32.const 0))
      (loop $each_four
        (v128.store (i32.add (local.get $out) (local.get $at))
          (i32x4.max_s
            (v128.load (i32.add (local.get $out) (local.get $at)))
            (i32x4.add
              (v128.load (i32.add (local.get $first) (local.get $at)))
              (i32x4.add
                (v128.load (i32.add (local.get $second) (local.get $at)))
                (v128.load (i32.add (local.get $third) (local.get $at)))))))
        (br_if $each_four (i32.lt_u (local.tee $at (i32.add (local.get $at) (i32.const 16))) (local.get $length))))
      (local.set $list (i32.add (local.get $list) (i32.const 4)))
      (br_if $each_window (local.tee $windows (i32.sub (local.get $windows) (i32.const 1)))))))

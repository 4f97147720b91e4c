# The chip parameters that fit.py may move. `prior` is the documented or usual figure, and `rows` matches the ids
# of the rows that can depend on the parameter.
- {chips: &core [910b, 910b2, 910b3, 910b4, a3, 950pr, 950dt], key: scalar.basic_block, unit: cycles, whole: true,
   low: 1, high: 6, prior: 3, rows: &brief "dma_s.*a3|vector_l|arith|launch|cb9|tile910-0[2567]"}
- {chips: *core, key: scalar.first_pass, unit: cycles, whole: true, low: 0, high: 25, prior: 0, rows: *brief}
- {chips: *core, key: sync.flag, unit: cycles, whole: true, low: 1, high: 15, prior: 10, rows: "dma_s.*a3|vector_l|arith"}

- {chips: &a2 [910b, 910b2, 910b3, 910b4, a3], key: launch.per_block, unit: ns, low: 30, high: 50, prior: 42,
   rows: "launch|short|cb9|tile910-0[2567]"}
- {chips: [910b, 910b2, a3], key: launch.start, unit: us, low: 0.2, high: 0.8, prior: 0.6, rows: "aic-0[34]|cb9|tile"}
- {chips: &full [910b, 910b2, 910b3, a3], key: dma.load_latency, unit: ns, low: 80, high: 130, prior: 120,
   rows: &loads "add-0[2-7]|copy_tile-0[2-7]|l2_|same|dma|short|matmul_manual|matmul_ladder-04|aic|cb9|tile"}
- {chips: *a2, key: dma.store_latency, unit: ns, low: 80, high: 140, prior: 110, rows: dma}
- {chips: *a2, key: dma.distance, unit: ns, low: 10, high: 60, prior: 30, rows: dma}
- {chips: *a2, key: dma.request_interval, unit: cycles, low: 2, high: 5, prior: 4,
   rows: "dma|copy_tile-0[2457]|same|matmul_ladder-0[34]|cb910"}
- {chips: *a2, key: dma.misaligned_store, unit: "", low: 1, high: 3, prior: 1.43, rows: "dma_stride|cb9"}
- {chips: *a2, key: paths.gm_to_l1, unit: B/cycle, whole: true, low: 90, high: 160, prior: 153,
   rows: "copy_tile-0[5-7]|l2_|matmul_manual|matmul_ladder-0[6-9]|aic|cb910-0[2-6]|tile"}
- {chips: *full, key: l2.bandwidth, unit: TB/s, low: 5.2, high: 8, prior: 6, rows: *loads}
- {chips: *a2, key: l2.fill_conflict, unit: "", low: 0, high: 1, prior: 0, rows: *loads}
- {chips: *a2, key: l2.bypass_hold, unit: ns, low: 0, high: 8, prior: 0, rows: same}
- {chips: *full, key: hbm.bandwidth, unit: TB/s, low: 1.4, high: 1.8, prior: 1.6, rows: *loads}
- {chips: *a2, key: hbm.latency, unit: ns, low: 100, high: 250, prior: 190, rows: *loads}
- {chips: *a2, key: hbm.write_cost, unit: "", low: 1, high: 1.6, prior: 1, rows: "add-0[2-7]|tile|cb9"}
- {chips: *a2, key: hbm.min_burst, unit: B, whole: true, low: 128, high: 256, prior: 128, rows: same}

- {chips: &a5 [950pr, 950dt], key: dma.load_latency, unit: ns, low: 100, high: 160, prior: 130,
   rows: &streams "add-(09|1)|copy_tile-(09|1[24])|same|dma|small|simt_[gt]|matmul_ladder-13|cb9"}
- {chips: *a5, key: launch.start, unit: us, low: 0.2, high: 0.8, prior: 0.6, rows: "launch|simt|cb9"}
- {chips: *a5, key: dma.store_latency, unit: ns, low: 140, high: 220, prior: 167, rows: "dma|small|core_scaling_950-19|simt_t"}
- {chips: *a5, key: dma.rewrite_saving, unit: ns, low: 0, high: 100, prior: 0, rows: dma}
- {chips: *a5, key: dma.window, unit: "", whole: true, low: 96, high: 256, prior: 128, rows: *streams}
- {chips: *a5, key: l2.bandwidth, unit: TB/s, low: 4.5, high: 6, prior: 5.2,
   rows: "add-1|l2_|core_scaling_950-(0[78]|1[56])|working|simt_[gt]|cb9"}
- {chips: *a5, key: l2.fill_conflict, unit: "", low: 0, high: 1, prior: 0, rows: "add-1|l2_|copy_tile-1[14]|simt_[gt]|cb9"}
- {chips: *a5, key: l2.bypass_hold, unit: ns, low: 0, high: 8, prior: 0, rows: same}
- {chips: [950pr], key: hbm.bandwidth, unit: TB/s, low: 1.4, high: 1.7, prior: 1.6,
   rows: "add-1|copy_tile-(09|1)|l2_|same|simt_[gt]|cb9"}
- {chips: *a5, key: hbm.latency, unit: ns, low: 120, high: 300, prior: 240, rows: *streams}
- {chips: [950pr], key: hbm.write_cost, unit: "", low: 1, high: 1.6, prior: 1, rows: "add-1|cb9"}
- {chips: *a5, key: simt.start, unit: cycles, whole: true, low: 50, high: 300, prior: 230, rows: "arith|launch|simt"}
- {chips: *a5, key: simt.basic_block, unit: cycles, whole: true, low: 4, high: 9, prior: 6, rows: "arith|launch|simt"}
- {chips: *a5, key: simt.load_interval, unit: cycles, low: 1, high: 4, prior: 2, rows: "simt_[gt]"}
- {chips: *a5, key: simt.store_interval, unit: cycles, low: 1, high: 5, prior: 2, rows: "simt_[gt]"}
